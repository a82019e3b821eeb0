import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("orders", "0001_initial"),
        ("stock", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="StressTest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("revision", models.PositiveSmallIntegerField()),
                (
                    "result",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("passed", "Passed"),
                            ("failed", "Failed"),
                            ("interrupted", "Interrupted"),
                            ("incomplete", "Incomplete"),
                        ],
                        max_length=12,
                    ),
                ),
                ("findings", models.JSONField(default=list)),
                ("by_hand", models.BooleanField(default=False, verbose_name="entered by hand")),
                ("by", models.CharField(blank=True, max_length=150)),
                ("bench", models.PositiveSmallIntegerField()),
                ("started_at", models.DateTimeField()),
                ("ended_at", models.DateTimeField(blank=True, null=True)),
                ("note", models.TextField(blank=True)),
                ("readings", models.JSONField(default=dict)),
                ("silent", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Build",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("assembly", "Assembly"),
                            ("memory_check", "Memory check"),
                            ("stress_test", "Stress test"),
                            ("final_check", "Final check"),
                            ("ready", "Ready"),
                            ("dispatched", "Dispatched"),
                            ("delivered", "Delivered"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        max_length=16,
                    ),
                ),
                ("reached", models.JSONField(default=dict)),
                ("revision", models.PositiveSmallIntegerField(default=1)),
                ("priority", models.PositiveIntegerField(default=0)),
                ("hold_reason", models.TextField(blank=True)),
                ("held_for_sizing", models.BooleanField(default=False)),
                (
                    "estimated_dispatch_date",
                    models.DateField(blank=True, null=True, verbose_name="expected"),
                ),
                (
                    "promised_dispatch_date",
                    models.DateField(blank=True, null=True, verbose_name="promised"),
                ),
                ("waiting_for", models.JSONField(default=list)),
                ("wait_reason", models.CharField(blank=True, max_length=200)),
                ("planned_test_at", models.DateTimeField(blank=True, null=True)),
                ("planned_bench", models.PositiveSmallIntegerField(blank=True, null=True)),
                (
                    "carrier",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("dpd", "DPD"),
                            ("parcelforce", "Parcelforce"),
                            ("royal-mail", "Royal Mail"),
                            ("ups", "UPS"),
                            ("dhl", "DHL Express"),
                            ("fedex", "FedEx"),
                            ("other", "Another courier"),
                        ],
                        max_length=16,
                    ),
                ),
                ("tracking_number", models.CharField(blank=True, db_index=True, max_length=40)),
                ("dispatched_at", models.DateTimeField(blank=True, db_index=True, null=True)),
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="build",
                        to="orders.orderitem",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="DelayNotice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("new_date", models.DateField(null=True)),
                ("goes_at", models.DateTimeField()),
                (
                    "build",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="delay_notices",
                        to="builds.build",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="MemoryCheck",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("revision", models.PositiveSmallIntegerField()),
                (
                    "result",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("passed", "Passed"),
                            ("failed", "Failed"),
                            ("interrupted", "Interrupted"),
                            ("incomplete", "Incomplete"),
                        ],
                        max_length=12,
                    ),
                ),
                ("findings", models.JSONField(default=list)),
                ("by_hand", models.BooleanField(default=False, verbose_name="entered by hand")),
                ("by", models.CharField(blank=True, max_length=150)),
                ("checked_at", models.DateTimeField()),
                ("profile", models.TextField(blank=True)),
                ("dmidecode", models.TextField(blank=True)),
                (
                    "build",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memory_checks",
                        to="builds.build",
                    ),
                ),
                (
                    "card",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="stock.card",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="PassMarks",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "gpu_name",
                    models.CharField(
                        default="NVIDIA GeForce RTX 5090",
                        max_length=80,
                        verbose_name="card's exact name",
                    ),
                ),
                (
                    "min_gpu_memory_mib",
                    models.PositiveIntegerField(
                        default=32000,
                        validators=[django.core.validators.MaxValueValidator(1000000)],
                        verbose_name="least card memory, MiB",
                    ),
                ),
                (
                    "min_power_limit_w",
                    models.PositiveIntegerField(
                        default=575,
                        validators=[django.core.validators.MaxValueValidator(2000)],
                        verbose_name="least power limit, W",
                    ),
                ),
                (
                    "max_gap_s",
                    models.PositiveIntegerField(
                        default=300,
                        validators=[django.core.validators.MaxValueValidator(3600)],
                        verbose_name="longest gap in samples, seconds",
                    ),
                ),
                (
                    "max_stall_s",
                    models.PositiveIntegerField(
                        default=900,
                        validators=[django.core.validators.MaxValueValidator(7200)],
                        verbose_name="longest time without new work, seconds",
                    ),
                ),
                (
                    "min_load_percent",
                    models.PositiveIntegerField(
                        default=90,
                        validators=[django.core.validators.MaxValueValidator(100)],
                        verbose_name="GPU load that counts, %",
                    ),
                ),
                (
                    "min_loaded_samples_percent",
                    models.PositiveIntegerField(
                        default=95,
                        validators=[django.core.validators.MaxValueValidator(100)],
                        verbose_name="samples that must be loaded, %",
                    ),
                ),
                (
                    "gpu_temp_limit_c",
                    models.PositiveIntegerField(
                        default=90,
                        validators=[django.core.validators.MaxValueValidator(120)],
                        verbose_name="GPU must stay under, C",
                    ),
                ),
                (
                    "max_cpu_temp_c",
                    models.PositiveIntegerField(
                        default=95,
                        validators=[django.core.validators.MaxValueValidator(120)],
                        verbose_name="hottest CPU allowed, C",
                    ),
                ),
                (
                    "min_pcie_gen",
                    models.PositiveIntegerField(
                        default=5,
                        validators=[django.core.validators.MaxValueValidator(7)],
                        verbose_name="least PCIe generation",
                    ),
                ),
                (
                    "min_pcie_width",
                    models.PositiveIntegerField(
                        default=16,
                        validators=[django.core.validators.MaxValueValidator(16)],
                        verbose_name="least PCIe width",
                    ),
                ),
                (
                    "min_memory_tested_percent",
                    models.PositiveIntegerField(
                        default=85,
                        validators=[django.core.validators.MaxValueValidator(100)],
                        verbose_name="least RAM tested, %",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "pass marks",
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="one_set_of_marks")
                ],
            },
        ),
        migrations.CreateModel(
            name="Witness",
            fields=[
                (
                    "test",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="witness",
                        serialize=False,
                        to="builds.stresstest",
                    ),
                ),
                ("boot_id", models.CharField(max_length=36)),
                ("nvidia_smi", models.TextField()),
                ("dmidecode", models.TextField()),
                ("cpu", models.CharField(max_length=200)),
                ("mem_total_kb", models.PositiveIntegerField()),
                ("ending", models.JSONField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name="stresstest",
            name="build",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="tests", to="builds.build"
            ),
        ),
        migrations.AddField(
            model_name="stresstest",
            name="card",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="stock.card"
            ),
        ),
        migrations.CreateModel(
            name="Sample",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("boot_id", models.CharField(max_length=36)),
                ("sequence", models.PositiveIntegerField()),
                ("elapsed_s", models.FloatField()),
                ("fault", models.TextField(blank=True)),
                ("nvidia_smi", models.TextField()),
                ("gpu_uuid", models.TextField(blank=True)),
                ("gpu_temp_c", models.FloatField(null=True)),
                ("cpu_temp_c", models.FloatField(null=True)),
                ("load_percent", models.FloatField(null=True)),
                ("power_w", models.FloatField(null=True)),
                ("event_mask", models.BigIntegerField(null=True)),
                ("slowdown_us", models.BigIntegerField(null=True)),
                ("pcie_gen", models.IntegerField(null=True)),
                ("pcie_width", models.IntegerField(null=True)),
                (
                    "test",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)ss",
                        to="builds.stresstest",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Log",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("tool", models.CharField(max_length=16)),
                ("text", models.TextField()),
                ("finding", models.CharField(max_length=12)),
                ("findings", models.JSONField()),
                ("figures", models.JSONField()),
                ("added_at", models.DateTimeField()),
                (
                    "test",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="logs",
                        to="builds.stresstest",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Chunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("boot_id", models.CharField(max_length=36)),
                ("sequence", models.PositiveIntegerField()),
                ("elapsed_s", models.FloatField()),
                ("fault", models.TextField(blank=True)),
                ("tool", models.CharField(max_length=16)),
                ("text", models.TextField(blank=True)),
                ("exit_code", models.SmallIntegerField(null=True)),
                ("work", models.BigIntegerField(null=True)),
                (
                    "test",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)ss",
                        to="builds.stresstest",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddConstraint(
            model_name="stresstest",
            constraint=models.UniqueConstraint(
                condition=models.Q(("result", "")),
                fields=("bench",),
                name="one_running_test_per_bench",
            ),
        ),
        migrations.AddConstraint(
            model_name="stresstest",
            constraint=models.UniqueConstraint(
                condition=models.Q(("result", "")),
                fields=("build",),
                name="one_running_test_per_build",
            ),
        ),
        migrations.AddConstraint(
            model_name="sample",
            constraint=models.UniqueConstraint(
                fields=("test", "boot_id", "sequence"), name="sample_stored_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="chunk",
            constraint=models.UniqueConstraint(
                fields=("test", "boot_id", "sequence"), name="chunk_stored_once"
            ),
        ),
    ]
