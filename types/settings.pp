# @summary The agent's settings by option name, such as `state-dir`. An undefined value leaves the agent's default.
#
# `images` is a list of references, or a hash from each reference to its policy keys.
type Docker_image_digest::Settings = Hash[Pattern[/\A[A-Za-z][\w-]*\z/], Variant[Data, Sensitive[String]]]
