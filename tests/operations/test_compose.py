"""What the Docker files promise, read from the files themselves."""

import re
import tomllib

import pytest
import yaml

from harness.processes import ROOT

COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
SERVICES = COMPOSE["services"]
SHOP = ["web", "worker", "beat"]


def read(*names):
    return "".join((ROOT / name).read_text() for name in names)


def settings_read():
    source = read(
        *(f"cobaltshop/{name}.py" for name in ("settings", "environment", "gunicorn_conf"))
    )
    return set(re.findall(r'(?:setting|count|url)\(\s*"([A-Z_]+)"', source))


@pytest.mark.parametrize("name", [*SHOP, "postgres", "redis"])
def test_each_service_has_a_health_check_and_restarts_by_itself(name):
    assert SERVICES[name]["healthcheck"]["test"]
    assert SERVICES[name]["restart"] == "unless-stopped"


@pytest.mark.parametrize("name", SHOP)
def test_the_shop_waits_for_the_one_service_that_migrates(name):
    assert SERVICES[name]["depends_on"]["setup"] == {"condition": "service_completed_successfully"}
    assert SERVICES[name]["command"][0] in ("gunicorn", "celery")
    assert SERVICES["setup"]["command"] == ["cobaltshop", "setup"]


def test_it_will_not_start_without_its_secrets_and_ships_none():
    example = read(".env.example").splitlines()
    for service, name in [("web", "SECRET_KEY"), ("postgres", "POSTGRES_PASSWORD")]:
        assert SERVICES[service]["environment"][name].startswith(f"${{{name}:?")
        assert f"{name}=" in example


def test_only_the_web_server_has_a_port_and_only_on_loopback():
    [(name, [port])] = [(name, s["ports"]) for name, s in SERVICES.items() if "ports" in s]
    assert (name, port.split(":")[0]) == ("web", "127.0.0.1")


def test_data_lies_in_named_volumes_and_redis_does_not_evict():
    for service in SERVICES.values():
        assert service["volumes"][0].split(":")[0] in COMPOSE["volumes"]
    assert "--maxmemory-policy noeviction" in " ".join(SERVICES["redis"]["command"])


def test_every_setting_reaches_the_containers_and_the_manual():
    given = {*SERVICES["web"]["environment"], *re.findall(r"(\w+)=", read("Dockerfile"))}
    assert {"PUBLIC_URL", "WEB_WORKERS"} <= settings_read() <= given
    assert {
        name for name in settings_read() if f"`{name}`" not in read("docs/reference/operations.md")
    } == set()


def test_the_image_installs_pinned_versions_and_drops_root():
    dockerfile = read("Dockerfile")
    assert re.findall(r"^USER (.*)", dockerfile, re.MULTILINE) == ["shop"]
    assert "--requirement /source/requirements.txt" in dockerfile


def test_the_image_is_given_every_package_and_no_secret():
    rules = [line for line in read(".dockerignore").splitlines() if not line.startswith("#")]
    wheel = tomllib.loads(read("pyproject.toml"))["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = {*wheel["packages"], *wheel["force-include"], "pyproject.toml", "README.md"}
    assert rules[0] == "*"
    assert {rule[1:] for rule in rules if rule.startswith("!")} == needed | {"requirements.txt"}
