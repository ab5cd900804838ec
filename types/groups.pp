# @summary Groups by name. Each has its `images` in the order of their update, and may have a `same-label`.
#
# With `same-label`, the group waits until that label has one value on all of its images.
type Docker_image_digest::Groups = Hash[String[1], Struct[{
      images                 => Array[String[1], 1],
      Optional['same-label'] => String[1],
      Optional['same_label'] => String[1],
}]]
