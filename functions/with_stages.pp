# @summary Puts this node's part in each staged rollout in place of the images' `rollout` keys.
# @api private
# @param images Titles, each with its attributes.
# @param rollout The terms for all images.
# @return The same titles, each with attributes that the type knows.
function docker_image_digest::with_stages(Hash[String, Hash] $images, Hash $rollout) >> Hash[String, Hash] {
  $references = Hash($images.map |$name, $attributes| { [$name, $attributes['image'].lest || { $name }] })
  $following = $images.filter |$_name, $attributes| { $attributes['ensure'] in [undef, 'latest'] }
  $terms = $following.map |$name, $attributes| {
    $image = $references[$name]
    case $attributes['rollout'] {
      undef, true: { [$image, $rollout] }
      false:       { [$image, {}] }
      Hash:        { [$image, $rollout + $attributes['rollout']] }
      default:     { fail("The rollout of ${image} must be false, or a hash of terms such as soak") }
    }
  }
  $stages = docker_image_digest::stage(Hash($terms.filter |$pair| { !$pair[1].empty }))

  Hash($images.map |$name, $attributes| { [$name, $attributes - 'rollout' + $stages[$references[$name]].lest || { {} }] })
}
