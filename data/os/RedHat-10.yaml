---
docker_image_digest::java_package: java-21-openjdk-headless
