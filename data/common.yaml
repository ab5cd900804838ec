---
lookup_options:
  docker_image_digest::images:
    merge: deep
  docker_image_digest::copies:
    merge: deep
  docker_image_digest::groups:
    merge: deep
  docker_image_digest::verify:
    merge: hash
  docker_image_digest::rollout:
    merge: deep
  docker_image_digest::settings:
    merge: deep
