import datetime

import django.contrib.auth.validators
import django.core.validators
import django.utils.timezone
from django.db import migrations, models

import workshop.models.staff


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="SweepRun",
            fields=[
                ("name", models.CharField(max_length=20, primary_key=True, serialize=False)),
                ("finished_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("count", models.PositiveIntegerField(default=0)),
                ("expires_at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="TimeOff",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("first_date", models.DateField(verbose_name="first day")),
                ("last_date", models.DateField(verbose_name="last day")),
                ("whole_shop", models.BooleanField(help_text="Otherwise one builder is away.")),
                ("note", models.CharField(blank=True, max_length=100)),
            ],
            options={
                "verbose_name": "closures and days off",
                "verbose_name_plural": "closures and days off",
                "ordering": ["-first_date"],
            },
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                (
                    "first_name",
                    models.CharField(blank=True, max_length=150, verbose_name="first name"),
                ),
                (
                    "last_name",
                    models.CharField(blank=True, max_length=150, verbose_name="last name"),
                ),
                (
                    "email",
                    models.EmailField(blank=True, max_length=254, verbose_name="email address"),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                (
                    "date_joined",
                    models.DateTimeField(
                        default=django.utils.timezone.now, verbose_name="date joined"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("owner", "Owner"), ("sales", "Sales"), ("builder", "Builder")],
                        default="builder",
                        help_text="Sales: orders, customers, calls and supplier deliveries. Builder: builds, tests, cards and dispatch. Owner: everything.",
                        max_length=10,
                    ),
                ),
                ("is_staff", models.BooleanField(default=True, editable=False)),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            options={
                "verbose_name": "member of staff",
                "verbose_name_plural": "staff",
            },
            managers=[
                ("objects", workshop.models.staff.StaffManager()),
            ],
        ),
        migrations.CreateModel(
            name="Workshop",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("name", models.CharField(default="Cobalt Workstations", max_length=40)),
                (
                    "phone",
                    models.CharField(
                        default="+441902714533", help_text="Customers ring it.", max_length=32
                    ),
                ),
                (
                    "adviser",
                    models.CharField(default="Kevin", max_length=20, verbose_name="adviser's name"),
                ),
                (
                    "adviser_email",
                    models.EmailField(
                        blank=True,
                        help_text="Gets urgent calls and the morning list.",
                        max_length=254,
                        verbose_name="adviser's email",
                    ),
                ),
                (
                    "adviser_mobile",
                    models.CharField(
                        blank=True,
                        help_text="Gets urgent calls by text.",
                        max_length=32,
                        verbose_name="adviser's mobile",
                    ),
                ),
                (
                    "builders_email",
                    models.EmailField(
                        blank=True,
                        help_text="Hears when a stress test needs someone.",
                        max_length=254,
                        verbose_name="builders' email",
                    ),
                ),
                ("opens", models.TimeField(default=datetime.time(9, 0))),
                ("closes", models.TimeField(default=datetime.time(17, 30))),
                (
                    "courier",
                    models.TimeField(default=datetime.time(16, 0), verbose_name="courier collects"),
                ),
                (
                    "builders",
                    models.PositiveSmallIntegerField(
                        default=2,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "benches",
                    models.PositiveSmallIntegerField(
                        default=3,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="test benches",
                    ),
                ),
                (
                    "assembly_hours",
                    models.FloatField(
                        default=4,
                        validators=[
                            django.core.validators.MinValueValidator(0.25),
                            django.core.validators.MaxValueValidator(40),
                        ],
                    ),
                ),
                (
                    "memory_check_hours",
                    models.FloatField(
                        default=1,
                        validators=[
                            django.core.validators.MinValueValidator(0.25),
                            django.core.validators.MaxValueValidator(8),
                        ],
                    ),
                ),
                (
                    "final_check_hours",
                    models.FloatField(
                        default=1,
                        validators=[
                            django.core.validators.MinValueValidator(0.25),
                            django.core.validators.MaxValueValidator(8),
                        ],
                        verbose_name="final check and packing hours",
                    ),
                ),
                (
                    "quiet_from",
                    models.TimeField(default=datetime.time(21, 0), verbose_name="no texts from"),
                ),
                (
                    "quiet_until",
                    models.TimeField(
                        default=datetime.time(8, 0),
                        help_text="Give the same time twice to text at any hour.",
                        verbose_name="no texts until",
                    ),
                ),
                (
                    "guide_only",
                    models.BooleanField(
                        default=False,
                        help_text="The memory estimate then holds no build, and only staff see it.",
                        verbose_name="go by the guide alone",
                    ),
                ),
            ],
            options={
                "verbose_name": "shop settings",
                "verbose_name_plural": "shop settings",
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="one_workshop")
                ],
            },
        ),
    ]
