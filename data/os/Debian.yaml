---
docker_image_digest::java_package: default-jre-headless
