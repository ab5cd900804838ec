# @summary Returns an entry for each image that Hiera's `docker::run` instances use.
#
# @api private
# @return Entries as in `docker_image_digest::images`, one for each image however it is spelt.
function docker_image_digest::followed_runs() >> Docker_image_digest::Images {
  # Each key is merged as puppetlabs-docker merges it.
  $runs = lookup('docker::run_instance::instance', Hash, undef, {}) + lookup('docker::runs', Hash, 'deep', {})
  $images = lookup('docker::images::images', Hash, undef, {}) + lookup('docker::images', Hash, 'deep', {})

  # Locally built images are left out, because a third party may own the same name in a public registry.
  $built_locally = $images.filter |$_title, $image| { $image['docker_file'] or $image['docker_dir'] or $image['docker_tar'] }
  .group_by |$title, $image| {
    docker_image_digest::canonical([$image['image'].lest || { $title }, $image['image_tag']].filter |$part| { $part }.join(':'))
  }

  $on_this_engine = $runs.filter |$_title, $run| {
    $run['image'] =~ String[1] and $run['ensure'] != 'absent' and $run['socket_connect'].empty
  }

  $followed = $on_this_engine.group_by |$_title, $run| { docker_image_digest::canonical($run['image']) }
  .filter |$image, $users| { !$built_locally[$image] and !$users.any |$user| { $user[1]['verify_digest'] =~ NotUndef } }

  Hash($followed.values.map |$users| { [$users[0][1]['image'], docker_image_digest::run_attributes(Hash($users))] })
}
