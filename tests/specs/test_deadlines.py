from datetime import UTC, datetime

import pytest


@pytest.mark.parametrize(
    ("zone", "key", "written", "utc"),
    [
        ("Asia/Shanghai", "due", "2031-03-14", "2031-03-14 15:59:59.999999"),
        ("Asia/Shanghai", "opens", "2031-03-14", "2031-03-13 16:00"),
        ("Asia/Shanghai", "due", "2031/3/14 9:05", "2031-03-14 01:05"),
        ("Asia/Shanghai", "due", "2031-03-14 24:00", "2031-03-14 15:59:59.999999"),
        ("Europe/Paris", "due", "2031-07-01T17:00:30", "2031-07-01 15:00:30"),
        ("Europe/Paris", "due", "2031-10-26 02:30+01:00", "2031-10-26 01:30"),
        ("Europe/Paris", "due", "2031-01-01T12:00:00Z", "2031-01-01 12:00"),
        # Chile's clocks went back from 24:00 to 23:00 that night.
        ("America/Santiago", "due", "2024-04-06", "2024-04-07 03:59:59.999999"),
    ],
)
def test_a_moment_is_on_the_zones_clocks(load, zone, key, written, utc):
    moment = getattr(load(f"{key}: {written}", {"course.yaml": f"timezone: {zone}"}).spec, key)
    assert moment.astimezone(UTC) == datetime.fromisoformat(utc).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("due: 2031-03-14", "needs a `timezone`"),
        ("due: 03/04/2031\ntimezone: UTC", "such as 2031-03-14"),
        ("due: 2031-02-30\ntimezone: UTC", "there is no"),
        ("due: 2031-03-30 02:30\ntimezone: Europe/Paris", "twice or never"),
        ("due: 2031-10-26 02:30\ntimezone: Europe/Paris", "twice or never"),
        ("due: 2031-03-01\nopens: 2031-03-02\ntimezone: UTC", "not after `opens`"),
        ("timezone: Shanghai", "`Asia/Shanghai`?"),
        ("timezone: Asia/Beijing", "`Asia/Shanghai`?"),
        ("timezone: CET", "region and city"),
        ("timezone: UTC+8", "region and city"),
        ("late: {per_day: 10, days: 3}", "from 0 to 1"),
        ("late: {per_day: 0.1}", "`days` is missing"),
    ],
)
def test_a_doubtful_deadline_is_refused(faults, lines, words):
    (fault,) = faults(lines)
    assert fault.startswith("ex.yaml:2: ")
    assert words in fault
