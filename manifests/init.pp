# @summary Follows the images that Hiera names, and writes the agent's settings.
#
# Uses the `docker-digest` on PATH, in `/usr/local/bin` or in `/usr/bin`.
#
# @example In Hiera, with `include docker_image_digest`
#   docker_image_digest::images:
#     'nginx:1.27': {}
#     'registry.example.com/app:latest':
#       containers: '*'
#       min_age: 2h
#   docker_image_digest::settings:
#     timeout: 10s
#
# @param images
#   The images to follow, each with the attributes of its `docker_image_digest` resource. Hiera merges them deeply,
#   and spellings of one reference become one resource.
# @param settings
#   The content of `/etc/docker-digest/config.yaml`. Hiera merges it deeply. Without settings the file is left alone.
# @param follow_docker_run
#   Whether to follow the image of every `docker::run` in the Hiera keys `docker::run_instance::instance` and
#   `docker::runs`, and restart its container on a real change. An attribute in `images` wins over what this derives.
class docker_image_digest (
  Docker_image_digest::Images   $images            = {},
  Docker_image_digest::Settings $settings          = {},
  Boolean                       $follow_docker_run = false,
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

  $named = docker_image_digest::merge_spellings($images)
  $followed = if $follow_docker_run { docker_image_digest::merge_spellings(docker_image_digest::followed_runs()) } else { {} }

  # The type orders itself before each docker::run. An arrow here would close a cycle with `require docker`.
  ($followed + $named).keys.each |$image| {
    [$explicit, $derived] = [$named, $followed].map |$entries| { $entries[$image].lest || { { 'titles' => [], 'attributes' => {} } } }
    $titles = ($explicit['titles'] + $derived['titles']).unique
    $aliases = if $titles.length > 1 { { 'alias' => $titles[1, -1] } } else { {} }

    docker_image_digest { $titles[0]:
      * => $aliases + $derived['attributes'] + $explicit['attributes'],
    }
  }
}
