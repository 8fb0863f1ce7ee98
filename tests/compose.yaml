# A server for the object tests, in place of the private ones that they start:
#   docker compose -f tests/compose.yaml up -d
#   REDGRID_TEST_URL=redis://127.0.0.1:16379 ctest --preset debug
services:
  redis:
    image: redis:8
    command: ["redis-server", "--save", ""]
    ports: ["127.0.0.1:16379:6379"]
