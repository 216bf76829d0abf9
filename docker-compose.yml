# worldlink on PostgreSQL and Elasticsearch: see docs/deploying.md.
#
#   docker compose up --build --wait
#   docker compose exec api cat /secrets/worldlink_api_key
name: worldlink

x-image: &image
  build:
    context: .
    dockerfile: docker/Dockerfile
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-lasting: &lasting
  restart: unless-stopped
  stop_grace_period: 30s
  logging:
    driver: local # It rotates its files.

x-worldlink: &worldlink
  <<: [*image, *lasting]
  env_file:
    - path: .env
      required: false
  environment:
    WORLDLINK_DATA: /data
    WORLDLINK_SECRETS_DIR: /secrets
    WORLDLINK_DATABASE_URL: postgresql://worldlink@postgres:5432/worldlink
    WORLDLINK_ELASTICSEARCH_URL: http://elasticsearch:9200
    WORLDLINK_ELASTICSEARCH_USERNAME: elastic
  volumes:
    - secrets:/secrets:ro
    - snapshots:/data
    - models:/cache

services:
  api:
    <<: *worldlink
    command: worldlink serve --host 0.0.0.0 --port 8000 --no-worker --example examples/entities.jsonl
    ports:
      - 127.0.0.1:${WORLDLINK_PORT:-8000}:8000
    depends_on:
      postgres:
        condition: service_healthy
      elasticsearch:
        condition: service_healthy
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/health/ready')"]
      interval: 5s
      timeout: 15s
      start_period: 10m # The first start downloads the base model and compiles.

  worker:
    <<: *worldlink
    command: worldlink worker
    depends_on:
      api: # The API must be first in a new data folder, or it leaves the example out.
        condition: service_healthy
    healthcheck:
      test: [CMD-SHELL, "find /data/worker.alive -mmin -1 | grep -q ."]
      interval: 5s
      start_period: 5m

  postgres:
    <<: *lasting
    image: postgres:17.6-bookworm
    environment:
      POSTGRES_USER: worldlink
      POSTGRES_DB: worldlink
      POSTGRES_PASSWORD_FILE: /secrets/worldlink_database_password
    shm_size: 256m
    volumes:
      - secrets:/secrets:ro
      - postgres:/var/lib/postgresql/data
    depends_on: &secrets
      secrets:
        condition: service_completed_successfully
    healthcheck:
      # Over TCP: while the image makes the database, a passing server answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, worldlink]
      interval: 5s
      start_period: 1m

  elasticsearch:
    <<: *lasting
    image: docker.elastic.co/elasticsearch/elasticsearch:8.19.3
    environment:
      discovery.type: single-node
      # A password but no TLS: only this project's own network reaches the port.
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false"
      xpack.ml.enabled: "false"
      ELASTIC_PASSWORD_FILE: /secrets/worldlink_elasticsearch_password
      ES_JAVA_OPTS: -Xms${ELASTICSEARCH_HEAP:-1g} -Xmx${ELASTICSEARCH_HEAP:-1g}
    volumes:
      - secrets:/secrets:ro
      - elasticsearch:/usr/share/elasticsearch/data
    depends_on: *secrets
    healthcheck:
      # Not the cluster's colour: one damaged index must not keep the other worlds from starting.
      test:
        - CMD-SHELL
        - curl --silent --fail --user "elastic:$$(cat $$ELASTIC_PASSWORD_FILE)" http://127.0.0.1:9200/_cluster/health
      interval: 5s
      start_period: 3m

  secrets:
    <<: *image
    command: ./make-secrets /secrets
    environment:
      WORLDLINK_API_KEY: ${WORLDLINK_API_KEY:-}
      WORLDLINK_DATABASE_PASSWORD: ${WORLDLINK_DATABASE_PASSWORD:-}
      WORLDLINK_ELASTICSEARCH_PASSWORD: ${WORLDLINK_ELASTICSEARCH_PASSWORD:-}
    network_mode: none
    volumes:
      - secrets:/secrets

volumes:
  postgres:
  secrets:
  # These three are caches.
  elasticsearch:
  snapshots:
  models:
