# @summary Installs the jar that is in the module, with its launcher, its unit and Java.
#
# @api private
class docker_image_digest::install::jar {
  $home = $docker_image_digest::install::home
  $files = 'puppet:///modules/docker_image_digest'

  unless find_file('docker_image_digest/docker-digest.jar') {
    fail(@(TEXT/L))
      This copy of docker_image_digest has no files/docker-digest.jar, as it was taken from git. \
      Set docker_image_digest::package_source to the agent's .deb or .rpm, or install the module from its tarball. \
      If the agent is on PATH already, set docker_image_digest::manage_agent to false
      |-TEXT
  }

  if $docker_image_digest::manage_java {
    $java = $docker_image_digest::java_package.lest || {
      fail("Set docker_image_digest::java_package to the package with Java 17 or later on ${facts['os']['name']}, or manage_java to false")
    }

    # Java comes first, so that a host on which it cannot be installed keeps the agent's deb or rpm.
    $replaced = if $docker_image_digest::install::provider { Package['docker-digest'] } else { File[$home] }
    package { $java:
      ensure => present,
      before => $replaced,
    }
  }

  $upgrade = $docker_image_digest::package_ensure == 'latest'

  # The command's symlink comes last, because the settings file and the image resources require only that link.
  file {
    default:
      ensure  => file,
      owner   => 'root',
      group   => 'root',
      mode    => '0644',
      replace => $upgrade,
      backup  => false,
      before  => File[$docker_image_digest::install::command],
      ;
    $home:
      ensure => directory,
      mode   => '0755',
      ;
    "${home}/docker-digest.jar":
      source    => "${files}/docker-digest.jar",
      show_diff => false,
      ;
    "${home}/docker-digest":
      source => "${files}/docker-digest",
      mode   => '0755',
      ;
    $docker_image_digest::install::unit:
      source => "${files}/docker-digest.service",
      ;
  }

  # The JVM's class-data sharing archive shortens start-up, and must be created again after Java or the jar has changed.
  # Under noop, the launcher script may be missing.
  exec { 'create the class-data archive of docker-digest':
    command => ['bash', "${home}/docker-digest", '--create-archive'],
    onlyif  => [['test', '-f', "${home}/docker-digest"], ['bash', "${home}/docker-digest", '--needs-archive']],
    path    => [$facts['path'], '/usr/bin', '/bin'].filter |$path| { $path },
    timeout => 900,
    require => File[$docker_image_digest::install::command],
  }

  file { $docker_image_digest::install::command:
    ensure => link,
    target => "${home}/docker-digest",
  }
}
