# @summary Installs the agent, writes its settings, runs its service and follows the images that Hiera names.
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
# @example With the package, which needs no Java. A module from git has no jar, so it needs this
#   docker_image_digest::package_source: puppet:///modules/profile/docker-digest_0.2.0-1_amd64.deb
#
# @param images
#   The images to follow, each with the attributes of its `docker_image_digest` resource. Hiera merges them deeply,
#   and spellings of one reference become one resource.
# @param copies
#   The tags to keep copied, by target, each with the attributes of its `docker_image_copy` resource. Hiera merges them
#   deeply. The resident agent also follows the entries without a login or a metaparameter. `between_runs` in an entry overrides that.
# @param groups
#   Images that are updated and rolled back together, by the group's name. Hiera merges them deeply, and they are written
#   to the settings file. Each image also needs its resource.
# @param verify
#   Whose signature an image needs, by pattern of repositories. Hiera merges the patterns, but not their rules, so a
#   higher level can remove a key. They are written to the settings file.
# @param settings
#   The content of `/etc/docker-digest/config.yaml`. Hiera merges it deeply. `notify-url`, `notify-command` and
#   `Sensitive` values go to a second file, which only root can read. Without settings, a hand-written file is
#   left alone.
# @param follow_docker_run
#   Whether to follow the image of every `docker::run` in the Hiera keys `docker::run_instance::instance` and
#   `docker::runs`, and restart its container on a real change. An attribute in `images` overrides the derived attribute.
# @param rollout
#   Stages the updates of all images that follow a tag: canaries first, then the rest. Hiera merges it deeply. An image's
#   own `rollout` key overrides these options, or is `false` to exclude the image. It needs Puppet Server and PuppetDB.
# @param manage_agent
#   Whether to install the agent. `false` uses the `docker-digest` on PATH, in `/usr/local/bin` or in `/usr/bin`.
# @param package_source
#   The `.deb` or `.rpm` to install: a path on the node, or a `puppet:///` or `https://` URL. By default the jar that
#   is in the module is installed.
# @param package_checksum
#   The SHA-256 of `package_source`. A file that differs is not installed. With this, the URL may be `http://` too.
# @param package_ensure
#   `latest` keeps the agent at the version of its source, the package or the jar. `present` or `installed` never
#   replaces one version with another. `absent` removes the agent, keeps its state, and follows no images.
# @param manage_java
#   Whether to install `java_package` for the jar. The package has a runtime of its own.
# @param java_package
#   A package with Java 17 or later. The default depends on the operating system.
# @param manage_service
#   Whether to enable and run the resident agent, under systemd. Defaults to `manage_agent`.
class docker_image_digest (
  Docker_image_digest::Images                      $images            = {},
  Docker_image_digest::Copies                      $copies            = {},
  Docker_image_digest::Groups                      $groups            = {},
  Docker_image_digest::Verify                      $verify            = {},
  Docker_image_digest::Settings                    $settings          = {},
  Boolean                                          $follow_docker_run = false,
  Hash[String[1], Data]                            $rollout           = {},
  Boolean                                          $manage_agent      = true,
  Optional[Docker_image_digest::Source]            $package_source    = undef,
  Optional[Pattern[/\A\h{64}\z/]]                  $package_checksum  = undef,
  Enum['latest', 'present', 'installed', 'absent'] $package_ensure    = 'latest',
  Boolean                                          $manage_java       = true,
  Optional[String[1]]                              $java_package      = undef,
  Boolean                                          $manage_service    = $manage_agent,
) {
  $absent = $manage_agent and $package_ensure == 'absent'

  if $manage_agent {
    contain docker_image_digest::install
  }
  contain docker_image_digest::config
  contain docker_image_digest::copies

  unless $absent {
    $named = docker_image_digest::merge_spellings($images)
    $followed = if $follow_docker_run { docker_image_digest::merge_spellings(docker_image_digest::followed_runs()) } else { {} }

    $entries = ($followed + $named).keys.map |$image| {
      [$explicit, $derived] = [$named, $followed].map |$given| { $given[$image].lest || { { 'titles' => [], 'attributes' => {} } } }
      $titles = ($explicit['titles'] + $derived['titles']).unique
      $aliases = if $titles.length > 1 { { 'alias' => $titles[1, -1] } } else { {} }
      $origin = if $named[$image] { {} } else { { 'discovered' => true } }

      [$titles[0], $aliases + $origin + $derived['attributes'] + $explicit['attributes']]
    }

    # The type orders itself before each docker::run. An arrow here would create a cycle with `require docker`.
    docker_image_digest::with_stages(Hash($entries), $rollout).each |$image, $attributes| {
      docker_image_digest { $image:
        * => $attributes,
      }
    }
  }

  # Declared last, so that the service starts after the image resources have stored their attributes in the agent's
  # state. With an explicit relationship, one failed image would keep the service from starting.
  if $manage_service {
    contain docker_image_digest::service
  }
}
