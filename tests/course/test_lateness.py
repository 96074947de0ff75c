import pytest

RIGHT = "a: 1/4\nb: 1/2\n"
DUE = "timezone: Asia/Shanghai\ndue: 2025-03-10\n"
LATE = DUE + "late: {per_day: 0.1, days: 2}\n"


def download(*attempts):
    return {"in.zip": {f"HW_ann_attempt_2025-03-{time}_a.yaml": answers for time, answers in attempts}}


@pytest.mark.parametrize(
    ("time", "score"),
    [("10-23-59-59", 4), ("11-00-00-00", 3.6), ("11-23-59-59", 3.6), ("12-00-00-00", 3.2), ("13-00-00-00", 0)],
)
def test_each_day_begun_costs_its_share(desk, time, score):
    desk.add_to_spec(LATE)
    desk.write(download((time, RIGHT)))
    assert desk.scores("in.zip") == {"ann": score}


@pytest.mark.parametrize(
    ("attempts", "score"),
    [
        ([("08-10-00-00", RIGHT), ("09-10-00-00", "a: 1/4")], 1),
        ([("09-10-00-00", "b: 1/2"), ("11-10-00-00", RIGHT)], 3.6),
        ([("09-10-00-00", RIGHT), ("11-10-00-00", RIGHT)], 4),
        ([("11-10-00-00", RIGHT), ("12-10-00-00", "a: 1/4")], 3.6),
    ],
)
def test_the_last_on_time_counts_or_a_late_one_that_scores_more(desk, attempts, score):
    desk.add_to_spec(LATE)
    desk.write(download(*attempts))
    assert desk.scores("in.zip") == {"ann": score}


def test_late_work_with_no_rule_is_provisional_until_confirmed(desk):
    desk.add_to_spec(DUE)
    desk.write(download(("11-10-00-00", RIGHT)))
    assert [(row["score"], row["provisional"]) for row in desk.rows("in.zip")] == [(4, True)]
    desk.write({"course/decisions.yaml": "ex: {confirmed: [ann]}"})
    assert [(row["score"], row["provisional"]) for row in desk.rows("in.zip")] == [(4, False)]


def test_a_late_marker_invents_no_penalty_until_the_teacher_gives_the_time(desk):
    desk.add_to_spec(LATE)
    desk.write({"in.zip": {"lindbo_LATE_52_1_a.yaml": RIGHT}})
    (row,) = desk.rows("in.zip")
    assert row["score"] == 4
    assert "late" in row["notes"][0]
    desk.write({"course/decisions.yaml": "ex: {submitted: {52: 2025-03-11 08:00}}"})
    assert desk.scores("in.zip") == {"52": 3.6}


def test_a_students_own_word_for_the_time_is_not_taken(desk):
    desk.add_to_spec(LATE)
    desk.write(download(("12-10-00-00", "submitted: 2025-03-01 10:00\n" + RIGHT)))
    assert desk.scores("in.zip") == {"ann": 3.2}


def test_a_later_attempt_that_cannot_be_read_needs_a_person(desk):
    desk.write(download(("08-10-00-00", RIGHT), ("09-10-00-00", b"\x89PNG\r\n\x1a\n\0\0")))
    assert [(row["score"], row["provisional"]) for row in desk.rows("in.zip")] == [(4, True)]
