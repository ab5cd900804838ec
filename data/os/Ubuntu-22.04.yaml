---
docker_image_digest::java_package: openjdk-17-jre-headless
