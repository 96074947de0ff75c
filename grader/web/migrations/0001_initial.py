import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import grader.web.models


class Migration(migrations.Migration):
    initial = True

    dependencies = ()

    operations = (
        migrations.CreateModel(
            name="Edition",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.TextField()),
                ("fingerprint", models.TextField()),
                ("filed_decisions", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Site",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.TextField()),
                ("export_key", models.TextField()),
                ("salt", models.TextField(default=grader.web.models.new_salt)),
            ],
        ),
        migrations.CreateModel(
            name="Exercise",
            fields=[
                ("id", models.TextField(primary_key=True, serialize=False)),
                ("revision", models.IntegerField(default=0)),
                ("withdrawn", models.BooleanField(default=False)),
                ("seed", models.TextField(default="")),
                (
                    "applied",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="web.edition"),
                ),
                (
                    "proposed",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="web.edition"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("section", models.JSONField()),
                ("summary", models.TextField()),
                ("student", models.TextField(default="")),
                ("time", models.DateTimeField(default=django.utils.timezone.now)),
                ("exercise", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="web.exercise")),
            ],
            options={
                "ordering": ("id",),
            },
        ),
        migrations.CreateModel(
            name="Person",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("handle", models.TextField()),
                ("is_teacher", models.BooleanField(default=False)),
                ("name", models.TextField(default="")),
                ("email", models.TextField(default="")),
                ("salt", models.TextField(default=grader.web.models.new_salt)),
                ("revoked", models.BooleanField(default=False)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("handle", "is_teacher"), name="one_person_a_handle")],
            },
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("data", models.BinaryField()),
                ("edition", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="web.edition")),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("person", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="web.person")),
            ],
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                ("number", models.IntegerField()),
                ("time", models.DateTimeField()),
                ("answers", models.JSONField()),
                ("receipt", models.TextField(default=grader.web.models.new_receipt, primary_key=True, serialize=False)),
                ("exercise", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="web.exercise")),
                (
                    "person",
                    models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to="web.person"),
                ),
            ],
            options={
                "ordering": ("number",),
                "constraints": [
                    models.UniqueConstraint(fields=("person", "exercise", "number"), name="attempts_are_counted")
                ],
            },
        ),
        migrations.CreateModel(
            name="Variant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("student", models.TextField()),
                ("given", models.JSONField()),
                ("exercise", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="web.exercise")),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("exercise", "student"), name="one_variant_a_student")],
            },
        ),
    )
