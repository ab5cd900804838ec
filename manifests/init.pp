# @summary Follows the images that Hiera names, and writes the agent's settings.
#
# Uses the `docker-digest` on PATH, in `/usr/local/bin` or in `/usr/bin`.
#
# @example In Hiera, with `include docker_image_digest`
#   docker_image_digest::images:
#     'nginx:1.27': {}
#     'registry.example.com/app:latest':
#       on_error: fail
#   docker_image_digest::settings:
#     timeout: 10s
#
# @param images
#   The images to follow, each with the attributes of its `docker_image_digest` resource. Hiera merges them deeply,
#   and spellings of one reference become one resource.
# @param settings
#   The content of `/etc/docker-digest/config.yaml`. Hiera merges it deeply. Without settings the file is left alone.
class docker_image_digest (
  Docker_image_digest::Images   $images   = {},
  Docker_image_digest::Settings $settings = {},
) {
  unless $settings.empty {
    file {
      default:
        owner => 'root',
        group => 'root',
        ;
      '/etc/docker-digest':
        ensure => directory,
        mode   => '0755',
        ;
      '/etc/docker-digest/config.yaml':
        ensure  => file,
        mode    => '0644',
        content => docker_image_digest::settings_yaml($settings),
        ;
    }
  }

  docker_image_digest::merge_spellings($images).each |$entry| {
    $titles = $entry[1]['titles']
    $aliases = if $titles.length > 1 { { 'alias' => $titles[1, -1] } } else { {} }

    docker_image_digest { $titles[0]:
      * => $aliases + $entry[1]['attributes'],
    }
  }
}
