# @summary An absolute path, or a `puppet://`, `https://` or `http://` URL. It has no password, which Puppet would log.
type Docker_image_digest::Source = Pattern[/\A\/.+\z/, /\Apuppet:\/\/\S+\z/, /\Ahttps?:\/\/[^\s\/@]+\/\S+\z/]
