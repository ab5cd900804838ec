# @summary References, each with the attributes and metaparameters of its `docker_image_digest` resource, if any.
type Docker_image_digest::Images = Hash[String[1], Optional[Hash[String[1], Any]]]
