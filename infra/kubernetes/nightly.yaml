# Start run.yaml each night, and last as long as it does, so that Forbid can prevent an overlap.
# KubeRay's own RayCronJob has no such policy.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: seasift-nightly
spec:
  schedule: "0 2 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 3600
  jobTemplate:
    spec:
      # The RayJob has retries of its own.
      backoffLimit: 0
      template:
        spec:
          serviceAccountName: seasift-nightly
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            seccompProfile:
              type: RuntimeDefault
          # The image has no shell, so each step is a container.
          initContainers:
            - name: start
              image: &kubectl registry.k8s.io/kubectl:v1.34.1
              args: [replace, --force, --cascade=foreground, --filename=/etc/seasift/run.yaml]
              securityContext: &confined
                allowPrivilegeEscalation: false
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - name: jobs
                  mountPath: /etc/seasift
                  readOnly: true
            - name: wait
              image: *kubectl
              args: [wait, rayjob/seasift-run, "--for=jsonpath={.status.endTime}", --timeout=23h]
              securityContext: *confined
          containers:
            - name: succeeded
              image: *kubectl
              args:
                - wait
                - rayjob/seasift-run
                - --for=jsonpath={.status.jobStatus}=SUCCEEDED
                - --timeout=10s
              securityContext: *confined
          volumes:
            - name: jobs
              configMap:
                name: seasift-jobs
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: seasift-nightly
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: seasift-nightly
rules:
  - apiGroups: [ray.io]
    resources: [rayjobs]
    verbs: [create, list, watch]
  - apiGroups: [ray.io]
    resources: [rayjobs]
    resourceNames: [seasift-run]
    verbs: [get, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: seasift-nightly
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: seasift-nightly
subjects:
  - kind: ServiceAccount
    name: seasift-nightly
