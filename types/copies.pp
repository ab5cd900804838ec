# @summary Targets, each with the attributes and metaparameters of its `docker_image_copy` resource, and `between_runs`.
type Docker_image_digest::Copies = Hash[String[1], Hash[String[1], Any]]
