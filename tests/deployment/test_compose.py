"""The compose files, read by docker-compose itself, and their commands run as plain processes."""

import base64
import json
import re
import secrets
import shutil
import subprocess
from contextlib import ExitStack

import psycopg
import pytest
from sqlalchemy import make_url

from deployment.plain_docker import outside_environment
from servers.fixtures import missing
from servers.processes import Process, free_port, run

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def compose(checkout):
    program = shutil.which("docker-compose") or missing("docker-compose on the PATH")

    def services(*overrides):
        files = [f"--file={name}" for name in ("docker-compose.yml", *overrides)]
        config = run([program, *files, "config", "--format=json"], cwd=checkout, env=outside_environment())
        return json.loads(config)["services"]

    return services


def test_only_the_api_is_published_and_on_loopback(compose):
    published = [(name, port["host_ip"]) for name, service in compose().items() for port in service.get("ports", ())]
    assert published == [("api", "127.0.0.1")]


def test_services_are_pinned_and_checked_and_have_no_default_secret(compose):
    for name, service in compose().items():
        assert "build" in service or re.search(r":\d+\.\d+", service["image"]), name
        assert "healthcheck" in service or name == "secrets", name
        assert {volume["type"] for volume in service["volumes"]} == {"volume"}, name
        assert not any(value for key, value in service["environment"].items() if key.endswith(("KEY", "PASSWORD")))


@pytest.mark.parametrize("name", ["api", "worker"])
def test_only_the_override_asks_for_a_gpu(compose, name):
    plain, own = compose(), compose("docker-compose.gpu.yml")[name]
    assert not any("deploy" in service or "args" in service.get("build", {}) for service in plain.values())
    assert own["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]
    assert (own["build"]["args"], own["environment"]["WORLDLINK_DEVICE"]) == ({"TORCH": "cuda"}, "cuda")


def test_the_image_is_not_run_as_root_and_its_packages_agree(image):
    assert image.user == "1000"
    run(["pip", "check"], env=image.environment)


def test_only_torch_decides_whether_the_image_has_cuda(checkout):
    assert not re.search("^(nvidia|cuda|triton|torch)", (checkout / "docker/requirements.txt").read_text(), re.M)


@pytest.fixture
def make_role(postgres_url):
    """Makes the owner of the test's database, as the image of PostgreSQL does, and gives the URL to sign in with."""
    url, role = make_url(postgres_url), f"test_{secrets.token_hex(4)}"
    with psycopg.connect(postgres_url, autocommit=True) as admin:

        def make(password):
            admin.execute(f"ALTER ROLE {role} PASSWORD '{password}'")
            return f"postgresql://{role}@{url.host}:{url.port}/{url.database}"

        admin.execute(f"CREATE ROLE {role} LOGIN; ALTER DATABASE {url.database} OWNER TO {role}")
        yield make
        admin.execute(f"REASSIGN OWNED BY {role} TO CURRENT_USER; DROP ROLE {role}")


def test_the_deployment_starts_links_and_stops(compose, image, checkout, make_role, search_proxy, search_prefix):
    services, port = compose(), str(free_port())
    installed = set((image.root / "opt").rglob("*"))

    def execute(name, *command, addresses=()):
        return run(**image.container(services[name], dict(addresses), command)).strip()

    execute("secrets")
    postgres = services["postgres"]["environment"]
    login = "elastic:" + execute("elasticsearch", "sh", "-c", "cat $ELASTIC_PASSWORD_FILE")
    search_proxy.authorization = "Basic " + base64.b64encode(login.encode()).decode()
    addresses = {
        f"postgresql://{postgres['POSTGRES_USER']}@postgres:5432/{postgres['POSTGRES_DB']}": make_role(
            execute("postgres", "cat", postgres["POSTGRES_PASSWORD_FILE"])
        ),
        "http://elasticsearch:9200": search_proxy.url,
        "http://127.0.0.1:9200": search_proxy.url,
        "0.0.0.0": "127.0.0.1",
        str(services["api"]["ports"][0]["target"]): port,
    }

    def is_healthy(name):
        kind, *test = services[name]["healthcheck"]["test"]
        options = image.container(services[name], addresses, ["sh", "-c", *test] if kind == "CMD-SHELL" else test)
        return subprocess.run(options.pop("command"), capture_output=True, **options).returncode == 0

    assert is_healthy("elasticsearch")
    with ExitStack() as stack:
        processes = []
        for name in ("api", "worker"):
            assert not is_healthy(name)
            services[name]["environment"]["WORLDLINK_ELASTICSEARCH_PREFIX"] = search_prefix
            process = Process(log=image.root / f"{name}.log", **image.container(services[name], addresses))
            processes.append(stack.enter_context(process))
            process.until(lambda name=name: is_healthy(name))

        key, url = execute("api", "cat", "/secrets/worldlink_api_key"), f"http://127.0.0.1:{port}"
        run([checkout / "docker/smoke-test", url], env=image.environment | {"WORLDLINK_API_KEY": key})
        process.until(lambda: '"example"' in run(["curl", "--oauth2-bearer", key, f"{url}/worlds"]))
        assert any(path.endswith("_msearch") for path, _ in search_proxy.requests)

        for process in processes:
            process.terminate()
            assert process.wait(30) == 0
            assert key not in process.log.read_text()
    assert set((image.root / "opt").rglob("*")) == installed, "The image's user could not have written these."
