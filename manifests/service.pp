# @summary Runs the resident agent, or stops it before it is removed.
#
# @api private
class docker_image_digest::service {
  $started_with = "${docker_image_digest::config::directory}/.started-with"

  if $docker_image_digest::absent {
    service { 'docker-digest':
      ensure   => stopped,
      enable   => false,
      provider => 'systemd',
      before   => Class['docker_image_digest::install'],
    }

    file { $started_with:
      ensure => absent,
    }
  } else {
    # The reload comes before the service, because a HUP would end a JVM that is still starting.
    exec { 'reload docker-digest':
      command     => ['systemctl', 'reload', 'docker-digest.service'],
      onlyif      => [['systemctl', 'is-active', '--quiet', 'docker-digest.service']],
      path        => ['/usr/bin', '/bin'],
      refreshonly => true,
      subscribe   => Class['docker_image_digest::config'],
    }

    $fixed_at_start = $docker_image_digest::config::settings.filter |$name, $_value| { $name in ['listen', 'socket', 'state-dir'] }
    file { $started_with:
      ensure    => file,
      owner     => 'root',
      group     => 'root',
      mode      => '0600',
      content   => "# Puppet restarts the agent when one of these changes.\n${docker_image_digest::settings_yaml($fixed_at_start)}",
      show_diff => false,
      require   => Exec['reload docker-digest'],
    }

    service { 'docker-digest':
      ensure    => running,
      enable    => true,
      provider  => 'systemd',
      subscribe => File[$started_with],
    }

    # The service does not subscribe to the whole install class, because a new download or a new Java does not need a
    # restart.
    Package <| title == 'docker-digest' |> ~> Service['docker-digest']
    File <| tag == 'docker_image_digest::install::jar' |> ~> Service['docker-digest']
  }
}
