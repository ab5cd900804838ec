# @summary Installs the agent from the package or from the module's jar, or removes it.
#
# Both use the same paths, so the package replaces the jar's files and leaves none behind.
#
# @api private
class docker_image_digest::install {
  $home = '/usr/lib/docker-digest'
  $command = '/usr/bin/docker-digest'
  $unit = '/usr/lib/systemd/system/docker-digest.service'

  # Puppet's apt and dnf providers cannot tell the version of a package that is in no repository.
  [$provider, $format] = $facts['os']['family'] ? {
    'Debian'            => ['dpkg', 'deb'],
    /\A(RedHat|Suse)\z/ => ['rpm', 'rpm'],
    default             => [undef, undef],
  }
  $download = "/var/cache/docker-digest.${format}"

  $from_package = $docker_image_digest::package_source and !$docker_image_digest::absent

  # Resources that need the agent require `$agent` and not this class, because the class fails while `package_source` is
  # unreachable.
  $agent = if $from_package { Package['docker-digest'] } else { File[$command] }

  if $from_package {
    contain docker_image_digest::install::package
  } else {
    if $provider {
      package { 'docker-digest':
        ensure   => absent,
        provider => $provider,
        before   => File[$home, $unit, $download],
      }

      file { $download:
        ensure => absent,
        backup => false,
      }
    }

    if $docker_image_digest::absent {
      file { [$home, $unit, $command, '/var/cache/docker-digest']:
        ensure => absent,
        force  => true,
        backup => false,
      }
      File[$home] -> File[$command]
    } else {
      contain docker_image_digest::install::jar
    }
  }
}
