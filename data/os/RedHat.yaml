---
docker_image_digest::java_package: java-17-openjdk-headless
