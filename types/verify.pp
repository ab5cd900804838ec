# @summary Signature rules by pattern of repositories. `none` exempts a pattern from a wider rule.
#
# A key is the path of a PEM file on the node, or PEM text. `identity` and `issuer` are regular expressions.
type Docker_image_digest::Verify = Hash[String[1], Variant[
    Enum['none'],
    Struct[{ keys => Array[String[1], 1] }],
    Struct[{
        identity                 => String[1],
        issuer                   => String[1],
        Optional['keys']         => Array[String[1]],
        Optional['trusted-root'] => String[1],
        Optional['trusted_root'] => String[1],
    }],
]]
