# @summary Declares the copies, and lists those that the resident agent is to follow between runs.
#
# @api private
class docker_image_digest::copies {
  $list = "${docker_image_digest::config::directory}/puppet-copies.json"
  $entries = if $docker_image_digest::absent { {} } else { $docker_image_digest::copies }
  $merged = docker_image_digest::merge_spellings($entries, 'target')

  $merged.each |$target, $entry| {
    $aliases = if $entry['titles'].length > 1 { { 'alias' => $entry['titles'][1, -1] } } else { {} }

    docker_image_copy { $entry['titles'][0]:
      * => $aliases + $entry['attributes'] - 'between_runs',
    }
  }

  # The resident agent (`docker-digest serve`) does not have Puppet's passwords, schedules or relationships. So by
  # default it makes only the copies that use none of them.
  $plain = ['target', 'source', 'platform', 'ensure', 'on_error', 'between_runs']
  $followed = Hash($merged.map |$target, $entry| { [$target, $entry['attributes']] }).filter |$target, $given| {
    $wanted = $given['between_runs'].lest || { ($given - $plain).empty }
    unless $wanted =~ Boolean {
      fail("docker_image_digest::copies: between_runs of ${target} must be true or false, not '${wanted}'")
    }
    $wanted and !$given['noop']
  }

  if $followed.empty {
    file { $list:
      ensure => absent,
    }
  } else {
    file { $list:
      ensure  => file,
      owner   => 'root',
      group   => 'root',
      mode    => '0644',
      content => docker_image_digest::copies_json($followed),
    }
  }
}
