# Change the image, the two repositories, the check and the task. A pod that is evicted is replaced
# by one that goes on with the same run and budget. The image needs vigil, git, ssh, an agent CLI and
# your tools, and the user 1000 with the home /home/vigil. The secret has ANTHROPIC_API_KEY, an ssh key
# as id_ed25519 that reads the source and writes the store, and known_hosts.
apiVersion: batch/v1
kind: Job
metadata:
  name: vigil-night
spec:
  backoffLimit: 4
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
      - action: FailJob # bad usage, or not proven
        onExitCodes:
          operator: In
          values: [2, 3]
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsUser: 1000
        fsGroup: 1000
      containers:
        - name: vigil
          image: registry.example.com/team/vigil-tools:1
          workingDir: /home/vigil
          command: [/bin/sh, -ec]
          args:
            - |
              install -D -m 600 -t .ssh .secret/id_ed25519 .secret/known_hosts
              git clone git@example.com:team/shop.git && cd shop
              exec vigil run --id "$JOB" --store git@example.com:team/vigil-runs.git \
                --no-wait --max-cost 20 --check "make test" "fix the failing tests"
          env:
            - name: JOB
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['batch.kubernetes.io/job-name']
            - name: ANTHROPIC_API_KEY
              valueFrom:
                secretKeyRef: { name: vigil, key: ANTHROPIC_API_KEY }
          volumeMounts:
            - { name: secret, mountPath: /home/vigil/.secret, readOnly: true } # the sandbox closes the home
      volumes:
        - name: secret
          secret: { secretName: vigil, defaultMode: 0440 }
