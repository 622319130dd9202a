# Reviews every merge request. Set these CI/CD variables:
#   ASSIZE_IMAGE                    an image that you built from Assize's Dockerfile
#   ASSIZE_PROVIDER, ASSIZE_MODEL   the model
#   ASSIZE_API_KEY                  its key (masked)
#   ASSIZE_FORGE_TOKEN              a project access token with the scope `api` (masked)
#
# A merge request can edit its own pipeline. Read a fork's change before you run its pipeline in this project.
# After a comment `/assize waive ID REASON`, retry the job.
assize:
  image:
    name: $ASSIZE_IMAGE
    entrypoint: [""]
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  resource_group: assize-$CI_MERGE_REQUEST_IID
  variables:
    GIT_DEPTH: "0"
  script:
    - assize review --publish --require-model --timeout 1200 --format gitlab --audit assize-audit.json >gl-code-quality-report.json
  artifacts:
    when: always
    paths: [assize-audit.json]
    reports:
      codequality: gl-code-quality-report.json
