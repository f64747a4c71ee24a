# `kubectl apply -k infra` installs the job files and the nightly schedule.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - kubernetes/nightly.yaml
configMapGenerator:
  - name: seasift-jobs
    files: [jobs/run.toml, jobs/train.toml, kubernetes/run.yaml]
    options:
      # The RayJobs name it, and do not pass through here.
      disableNameSuffixHash: true
