# @summary Replaces each image's `rollout` key with this node's attributes in the staged rollout.
# @api private
# @param images Titles, each with its attributes.
# @param rollout The options for all images.
# @return The same titles, each with attributes that the type accepts.
function docker_image_digest::with_stages(Hash[String, Hash] $images, Hash $rollout) >> Hash[String, Hash] {
  $references = Hash($images.map |$name, $attributes| { [$name, $attributes['image'].lest || { $name }] })
  $following = $images.filter |$_name, $attributes| { $attributes['ensure'] in [undef, 'latest'] }
  $options = $following.map |$name, $attributes| {
    $image = $references[$name]
    case $attributes['rollout'] {
      undef, true: { [$image, $rollout] }
      false:       { [$image, {}] }
      Hash:        { [$image, $rollout + $attributes['rollout']] }
      default:     { fail("The rollout of ${image} must be false, or a hash of options such as soak") }
    }
  }
  $stages = docker_image_digest::stage(Hash($options.filter |$pair| { !$pair[1].empty }))

  Hash($images.map |$name, $attributes| { [$name, $attributes - 'rollout' + $stages[$references[$name]].lest || { {} }] })
}
