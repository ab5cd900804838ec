# @summary Fetches `package_source`, verifies it and installs it.
#
# @api private
class docker_image_digest::install::package {
  $source = $docker_image_digest::package_source
  $checksum = $docker_image_digest::package_checksum
  $format = $docker_image_digest::install::format
  $download = $docker_image_digest::install::download

  if !$format or ($source =~ /\.(deb|rpm)\z/ and $1 != $format) {
    $remedy = if $format { "name the .${format}" } else { "unset it, to install the module's jar" }
    fail("docker_image_digest::package_source: ${facts['os']['name']} cannot install ${source}; ${remedy}")
  }
  if $source =~ /\Ahttp:/ and !$checksum {
    fail('docker_image_digest::package_source: plain HTTP can be tampered with; use https://, or set package_checksum')
  }

  $verification = if $checksum { { 'checksum' => 'sha256', 'checksum_value' => $checksum.downcase } } else { {} }
  $ensure = if $docker_image_digest::package_ensure == 'latest' { 'latest' } else { 'present' }

  # The owner is a number, as a name would make the file wait for a `User['root']`.
  file { $download:
    ensure    => file,
    source    => $source,
    links     => follow,
    owner     => 0,
    group     => 0,
    mode      => '0644',
    backup    => false,
    show_diff => false,
    *         => $verification,
  }

  docker_digest_package_guard { 'docker-digest':
    download => $download,
    command  => $docker_image_digest::install::command,
  }

  # A package autorequires the file that is its source, so a failed download would skip it. The prefix `/.` hides the
  # path from that rule, and docker_digest_package_guard adds the dependency only if the agent is not installed yet.
  package { 'docker-digest':
    ensure   => $ensure,
    provider => $docker_image_digest::install::provider,
    source   => "/.${download}",
  }
}
