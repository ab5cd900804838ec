# frozen_string_literal: true

require_relative '../../puppet_x/docker_digest/conflicts'
require_relative '../../puppet_x/docker_digest/judged_by_agent'
require_relative '../../puppet_x/docker_digest/neighbours'
require_relative '../../puppet_x/docker_digest/other_pulls'
require_relative '../../puppet_x/docker_digest/reference'

Puppet::Type.newtype(:docker_image_digest) do
  @doc = <<~DOC
    @summary Keeps a local image on its registry's content, and reports a change only when that content changed.

    A new attestation, another platform's rebuild and recompressed layers are not changes.

    **Autorequires:** the agent's package, command and settings file, `Service['docker']` and every
    `docker::registry`. The resource comes before every `docker_compose`, and each `docker::run` of its image.

    @example Pull a real change and restart these containers, with a health gate and rollback
      docker_image_digest { 'nginx:1.27':
        containers => ['web', 'edge'],
      }

    @example Only pull, and leave the restart to a subscriber
      docker_image_digest { 'registry.example.com/app:latest': }
      ~> Docker::Run['app']

    @example Hold a tag on one digest
      docker_image_digest { 'nginx:1.27':
        ensure => 'sha256:6784fb0834aa7dbbe12e3d7471e69c290df3e6ba810dc38b34ae33d3c1c05f7d',
      }
  DOC

  # Not idempotent, or Puppet would report a new release upstream as drift that it corrected.
  newproperty(:ensure, idempotent: false) do
    desc <<~DOC
      `latest` follows the registry. `present` pulls only a missing image. `absent` removes the tag, and is refused
      while a container uses it. A digest (`sha256:...`) is what the local tag must point at.
    DOC

    include PuppetX::DockerDigest::JudgedByAgent

    defaultto 'latest'
    munge { |value| value.is_a?(Symbol) ? value.to_s : value }
  end

  newparam(:image, namevar: true) do
    desc 'The reference to follow. `nginx` and `docker.io/library/nginx:latest` name the same resource.'

    munge { |value| PuppetX::DockerDigest::Reference.canonical(value) }
  end

  newparam(:containers) do
    desc <<~DOC
      The containers that must run this content: a name, an array of names, or `*` for all that were made from the
      reference and are not stopped. A Compose service's name stands for its containers. Each is restarted through its
      owner. One that does not exist yet, or was made from another image, is skipped. If this is set, even to `[]`,
      `docker-digest sync --restart` restarts no others.
    DOC
  end

  newparam(:services) do
    desc 'The swarm services that must run this content: a name or an array of names.'
  end

  newparam(:unit_prefix) do
    desc <<~DOC
      The `service_prefix` of the `docker::run` units that own `containers`. By default the setting `unit-prefix`,
      which is `docker-`.
    DOC
  end

  newparam(:min_age) do
    desc 'How long this host must have seen new content before it is deployed, such as `2h`. A number means seconds.'
  end

  newparam(:splay) do
    desc 'A duration of which a share, fixed for each host, is added to `min_age`, so a fleet does not move at once.'
  end

  newparam(:window) do
    desc 'When updates and restarts may happen, such as `Mon-Fri 02:00-04:00 Europe/Berlin`. By default always.'
  end

  newparam(:health_timeout) do
    desc "How long a restarted container's health check may take to pass, such as `90s`. A number means seconds."
  end

  newparam(:rollback) do
    desc 'Whether a failed update is rolled back, as it is by default. Turn it off where a start migrates data.'
  end

  newparam(:between_runs) do
    desc 'Whether the resident agent may do all this between Puppet runs. By default it only reports.'
  end

  newparam(:soak) do
    desc <<~DOC
      Makes this host a canary of the image, whose fact shows since when it has run each content healthy. A restart
      within this time begins the count anew. A staged rollout sets it.
    DOC
  end

  newparam(:staged) do
    desc <<~DOC
      Says that a staged rollout chose `ensure`. A digest then waits for the `window`, and `present` fails for a missing
      image rather than pull the tag's latest.
    DOC
  end

  newparam(:discovered) do
    desc <<~DOC
      Says that no person named the image, as with `follow_docker_run`. It is then updated only if it came from its
      registry, and is not pulled while it is missing, so that no third party's image replaces one that is built here.
    DOC
  end

  newparam(:local_tags) do
    desc 'Other local names to keep on the same content: one reference or an array of them.'
  end

  newparam(:platform) do
    desc "The platform to follow, such as `linux/arm64`. By default that of the local image, else the engine's."
  end

  newparam(:username) do
    desc "The user at the registry. By default Docker's own credentials are used."
  end

  newparam(:password) do
    desc 'The password or token of `username`. It may be `Sensitive` or `Deferred`, and reaches no log or report.'

    sensitive true
  end

  newparam(:on_error) do
    desc <<~DOC
      What a failure of the registry means while the image is on the host. `warn`, the default, logs a warning and
      lets dependants run. `fail` fails the resource. A missing image always fails.
    DOC
  end

  # The type given here only has to exist: the blocks return resources of any type, defined ones included.
  autorequire(:component) { neighbours.earlier }
  autobefore(:component) { neighbours.later }

  def self.parameters_to_include
    [:platform]
  end

  def neighbours
    @neighbours ||= PuppetX::DockerDigest::Neighbours.new(self)
  end

  def pre_run_check
    PuppetX::DockerDigest::Conflicts.new(self).warnings.each { |message| warning(message) }
    PuppetX::DockerDigest::OtherPulls.remove(neighbours) if PuppetX::DockerDigest::OtherPulls.replaced_by?(self)
  end

  # What `puppet resource` prints: the state of the host, whatever the registry has.
  def to_resource
    Puppet::Resource.new(self.class, title, parameters: provider.local_state)
  end

  private

  # Puppet warns that it cannot redact a parameter. These two are never printed.
  def set_sensitive_parameters(names) # rubocop:disable Naming/AccessorMethodName
    super(names - %i[username password])
  end
end
