# Process what is new, on GPU nodes that exist only while there is work for them.
# Needs KubeRay 1.6 or later, and what docs/clusters.md sets up.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: seasift-run
spec:
  entrypoint: seasift run --job /etc/seasift/run.toml --device cuda
  # Each retry gets a new cluster, and resumes.
  backoffLimit: 2
  activeDeadlineSeconds: 79200
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    # Without it, KubeRay's health probes would need wget, which the image lacks.
    rayVersion: "2.61.0"
    authOptions:
      mode: token
    enableInTreeAutoscaling: true
    autoscalerOptions:
      # KubeRay adds this container to the head's pod.
      securityContext: &confined
        allowPrivilegeEscalation: false
        capabilities:
          drop: [ALL]
    headGroupSpec:
      # The head holds the driver, and takes no other work.
      rayStartParams:
        num-cpus: "0"
      template:
        spec:
          securityContext: &unprivileged
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: ray
              image: &image registry.example.org/seasift:0.1.0-cuda
              envFrom: &secrets
                - secretRef:
                    name: seasift
              securityContext: *confined
              resources:
                limits:
                  cpu: "4"
                  memory: 16Gi
              volumeMounts:
                - name: jobs
                  mountPath: /etc/seasift
                  readOnly: true
          volumes:
            - name: jobs
              configMap:
                name: seasift-jobs
    workerGroupSpecs:
      - groupName: gpu
        replicas: 0
        minReplicas: 0
        maxReplicas: 8
        rayStartParams: {}
        template:
          spec:
            securityContext: *unprivileged
            tolerations:
              - key: nvidia.com/gpu
                operator: Exists
                effect: NoSchedule
            containers:
              - name: ray
                image: *image
                envFrom: *secrets
                securityContext: *confined
                resources:
                  limits:
                    cpu: "16"
                    memory: 48Gi
                    nvidia.com/gpu: "1"
