# @summary Writes the agent's settings.
#
# @api private
class docker_image_digest::config {
  $directory = '/etc/docker-digest'
  $file = "${directory}/config.yaml"
  $header = '# Managed by Puppet: change docker_image_digest::settings instead.'

  $given = if $docker_image_digest::absent { {} } else { $docker_image_digest::settings }
  $settings = Hash($given.map |$name, $value| { [$name.regsubst('_', '-', 'G'), $value] }).filter |$_name, $value| { $value =~ NotUndef }

  if !$docker_image_digest::absent and ($docker_image_digest::manage_service or !$settings.empty or !$docker_image_digest::copies.empty) {
    file { $directory:
      ensure => directory,
      owner  => 'root',
      group  => 'root',
      mode   => '0755',
    }
  }

  if !$settings.empty {
    $text = "${header}\n${docker_image_digest::settings_yaml($settings)}"
    $secret = 'notify-url' in $settings or $settings.values.any |$value| { $value =~ Sensitive }
    [$mode, $content] = if $secret { ['0600', Sensitive($text)] } else { ['0644', $text] }

    # Any command would read the settings. This one needs no engine, and changes nothing.
    $validation = if $docker_image_digest::manage_agent {
      {
        'validate_cmd' => "${docker_image_digest::install::command} history --config %",
        'require'      => Class['docker_image_digest::install'],
      }
    } else {
      {}
    }

    # Never a diff or a backup: the file that is replaced may hold a secret, even where the new one does not.
    file { $file:
      ensure    => file,
      owner     => 'root',
      group     => 'root',
      mode      => $mode,
      content   => $content,
      show_diff => false,
      backup    => false,
      *         => $validation,
    }
  } elsif $docker_image_digest::manage_agent {
    # The images come after the command or the package, and must not meet the old settings.
    exec { 'remove the settings of docker-digest':
      command => ['rm', $file],
      onlyif  => [['grep', '--quiet', '--line-regexp', '--fixed-strings', $header, $file]],
      path    => ['/usr/bin', '/bin'],
      before  => Class['docker_image_digest::install'],
    }
  }
}
