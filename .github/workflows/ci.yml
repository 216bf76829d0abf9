name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
          cache: pip
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # The runner comes with Chrome, which the tests of the web page use.
      - run: .ci/run

  elasticsearch:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      matrix:
        version: [8.19.3, 9.1.3]
    services:
      elasticsearch:
        image: docker.elastic.co/elasticsearch/elasticsearch:${{ matrix.version }}
        ports: ["9200:9200"]
        env:
          discovery.type: single-node
          xpack.security.enabled: "false"
          ES_JAVA_OPTS: -Xms1g -Xmx1g
        options: --health-cmd "curl --fail 127.0.0.1:9200/_cluster/health" --health-interval 5s --health-retries 40
      postgres:
        image: postgres:17.6-bookworm
        ports: ["5432:5432"]
        env:
          POSTGRES_HOST_AUTH_METHOD: trust
        options: --health-cmd "pg_isready --host 127.0.0.1" --health-interval 5s --health-retries 20
    env:
      TEST_ELASTICSEARCH_URL: http://127.0.0.1:9200
      TEST_POSTGRES_URL: postgresql://postgres@127.0.0.1:5432/postgres
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
          cache: pip
      - run: make install
      - run: .venv/bin/pytest -m "servers and not slow"

  compose:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: docker compose up --build --wait
      - name: Link with the generated key
        run: WORLDLINK_API_KEY=$(docker compose exec -T api cat /secrets/worldlink_api_key) docker/smoke-test
      - name: The key and the worlds outlive the containers
        run: |
          key=$(docker compose exec -T api cat /secrets/worldlink_api_key)
          docker compose down
          docker compose up --wait
          curl --fail --oauth2-bearer "$key" http://127.0.0.1:8000/worlds/example
          WORLDLINK_API_KEY=$key docker/smoke-test
      - if: failure()
        run: docker compose logs
