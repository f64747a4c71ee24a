# S3 and MLflow for trying seasift on one machine. Both are published on loopback only.
#   export AWS_ACCESS_KEY_ID=seasift AWS_SECRET_ACCESS_KEY=$(openssl rand -hex 16)
#   docker compose -f infra/compose.yaml up -d
#   export AWS_ENDPOINT_URL=http://127.0.0.1:8333 MLFLOW_TRACKING_URI=http://127.0.0.1:5000
name: seasift

services:
  s3:
    image: chrislusf/seaweedfs:4.18
    # Its other services ask for no credentials, so they stay on the container's own loopback.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.peers=none
      - -master.volumeSizeLimitMB=1024
      - -volume.max=1000
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:?choose a key}
      AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:?choose a secret}
    ports: ["127.0.0.1:8333:8333"]
    volumes: ["s3:/data"]

  mlflow:
    image: ghcr.io/mlflow/mlflow:v3.19.0
    command:
      - mlflow
      - server
      - --host=0.0.0.0
      - --workers=1
      - --backend-store-uri=sqlite:////data/mlflow.db
      - --artifacts-destination=/data/artifacts
    environment:
      MLFLOW_DISABLE_TELEMETRY: "true"
    ports: ["127.0.0.1:5000:5000"]
    volumes: ["mlflow:/data"]

volumes:
  s3:
  mlflow:
