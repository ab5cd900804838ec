# @summary Returns the attributes that restart the `docker::run` instances of one image.
#
# @api private
# @param runs The parameters of each instance, by title.
# @return `containers`, and `unit_prefix` if the instances have units.
function docker_image_digest::run_attributes(Hash[Scalar, Hash] $runs) >> Hash {
  # A docker::run with `restart` has no systemd unit, and so no prefix for the unit's name.
  $prefixes = $runs.filter |$_title, $run| { $run['restart_service'] != false }.map |$title, $run| {
    [String($title), unless $run['restart'] { $run['service_prefix'].lest || { 'docker-' } }]
  }
  $prefix = $prefixes.map |$entry| { $entry[1] }.filter |$value| { $value =~ NotUndef }[0]

  # An image's resource takes only one `unit_prefix`. With the wrong one, docker-digest would miss the unit, and
  # recreate a container that systemd also restarts.
  [$matching, $others] = $prefixes.partition |$entry| { $entry[1] in [undef, $prefix] }
  $others.each |$entry| {
    warning(@("TEXT"/L))
      Docker::Run[${entry[0]}] is not restarted when its image changes: give it the service_prefix '${prefix}', \
      like the other instances of that image
      |-TEXT
  }

  $attributes = {
    'containers'  => $matching.map |$entry| { $entry[0].regsubst(/[^\w.-]/, '-', 'G') },
    'unit_prefix' => $prefix,
  }
  $attributes.filter |$_name, $value| { $value =~ NotUndef }
}
