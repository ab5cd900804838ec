# @summary Writes the agent's settings.
#
# @api private
class docker_image_digest::config {
  $directory = '/etc/docker-digest'
  $file = "${directory}/config.yaml"
  $secrets_file = "${directory}/puppet-secrets.yaml"
  $header = '# Managed by Puppet: change docker_image_digest::settings instead.'

  # config.yaml is readable by all. A data type could reject a private key too, but its error message would print the
  # key.
  if String($docker_image_digest::verify) =~ /PRIVATE KEY/ {
    fail('docker_image_digest::verify has a private key; use the public one, which `cosign public-key` prints')
  }

  $maps = { 'groups' => $docker_image_digest::groups, 'verify' => $docker_image_digest::verify }.filter |$_name, $map| { !$map.empty }
  $merged = Hash($maps.map |$name, $map| { [$name, $docker_image_digest::settings.get($name, {}) + $map] })
  $given = if $docker_image_digest::absent { {} } else { $docker_image_digest::settings + $merged }
  $settings = Hash($given.map |$name, $value| { [$name.regsubst('_', '-', 'G'), $value] }).filter |$_name, $value| { $value =~ NotUndef }

  if !$docker_image_digest::absent and ($docker_image_digest::manage_service or !$settings.empty or !$docker_image_digest::copies.empty) {
    file { $directory:
      ensure => directory,
      owner  => 'root',
      group  => 'root',
      mode   => '0755',
    }
  }

  # The agent looks for `secrets-file` only in the main file, and the first file that sets a value wins.
  $secrets = ($settings - 'secrets-file').filter |$name, $value| { $name in ['notify-url', 'notify-command'] or $value =~ Sensitive }
  $secrets_files = [$secrets_file, $settings.get('secrets-file', []).unwrap].flatten
  $public = $settings - $secrets.keys + if $secrets.empty { {} } else { { 'secrets-file' => $secrets_files } }

  if !$settings.empty {
    # Every command validates the settings. `history` needs no engine, and changes nothing.
    $validation = if $docker_image_digest::manage_agent {
      {
        'validate_cmd' => "${docker_image_digest::install::command} history --config %",
        'require'      => $docker_image_digest::install::agent,
      }
    } else {
      {}
    }

    # No diff and no backup: the old file may hold a secret, even if the new file does not.
    $common = { 'ensure' => file, 'owner' => 'root', 'group' => 'root', 'show_diff' => false, 'backup' => false } + $validation

    file { $file:
      content => "${header}\n${docker_image_digest::settings_yaml($public)}",
      *       => $common,
    }

    # The images come after the settings, and so after any key file that Puppet manages.
    $rules = $docker_image_digest::verify.values.filter |$rule| { $rule =~ Hash }
    $rules.map |$rule| { $rule.values }.flatten.unique.filter |$value| { $value =~ /\A\// }.each |$key_file| {
      File <| title == $key_file or path == $key_file |> -> File[$file]
    }

    # This is not the file's `mode`: Puppet applies that even if validation rejects the new content, and the old content
    # may hold a secret.
    exec { 'make the settings of docker-digest readable':
      command => ['chmod', '0644', $file],
      onlyif  => "find ${file} ! -perm 0644 | grep --quiet .",
      path    => ['/usr/bin', '/bin'],
      require => File[$file],
    }
  } elsif $docker_image_digest::manage_agent {
    # Runs before the installation, so that the image resources, which require the installed agent, never use the old
    # settings.
    exec { 'remove the settings of docker-digest':
      command => ['rm', $file],
      onlyif  => [['grep', '--quiet', '--line-regexp', '--fixed-strings', $header, $file]],
      path    => ['/usr/bin', '/bin'],
      before  => Class['docker_image_digest::install'],
    }
  }

  # The secrets file is written before config.yaml refers to it, and removed only after that reference is gone.
  if !$secrets.empty {
    file { $secrets_file:
      mode    => '0600',
      content => Sensitive("${header}\n${docker_image_digest::settings_yaml($secrets)}"),
      before  => File[$file],
      *       => $common,
    }
  } elsif !$settings.empty or $docker_image_digest::manage_agent {
    file { $secrets_file:
      ensure  => absent,
      backup  => false,
      require => if $settings.empty { Exec['remove the settings of docker-digest'] } else { File[$file] },
    }
  }
}
