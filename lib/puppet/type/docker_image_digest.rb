# frozen_string_literal: true

require_relative '../../puppet_x/docker_digest/catalog_run'
require_relative '../../puppet_x/docker_digest/conflicts'
require_relative '../../puppet_x/docker_digest/agent_property'
require_relative '../../puppet_x/docker_digest/related_resources'
require_relative '../../puppet_x/docker_digest/other_pulls'
require_relative '../../puppet_x/docker_digest/policy'
require_relative '../../puppet_x/docker_digest/reference'

Puppet::Type.newtype(:docker_image_digest) do
  @doc = <<~DOC
    @summary Keeps a local image on its registry's content, and reports a change only when that content changed.

    A new attestation, another platform's rebuild and recompressed layers are not changes.

    **Autorequires:** the agent's package, command and settings file, `Service['docker']` and every
    `docker::registry`. The resource comes before every `docker_compose`, and each `docker::run` of its image.
    It comes after the files of those projects, and of each `docker::run` that is in `containers`.

    @example Pull a real change and restart these containers, with a health check and rollback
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
      while a container uses it. A digest (`sha256:...`) pins the local tag to that digest.
    DOC

    include PuppetX::DockerDigest::AgentProperty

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
      reference and are not stopped. A Compose service's name selects its containers. A container that has a systemd
      unit is restarted through the unit. A container that does not exist yet, or was made from another image, is
      skipped. If this is set, even to `[]`, `docker-digest sync --restart` restarts no other containers.
    DOC
  end

  newparam(:services) do
    desc 'The swarm services that must run this content: a name or an array of names.'
  end

  PuppetX::DockerDigest::Policy::KEYS.each do |name, key|
    newparam(name) { desc key.doc }
  end

  newparam(:between_runs) do
    desc '`true` is short for `action => restart`, and `false` for `action => report`.'
  end

  newparam(:soak) do
    desc <<~DOC
      Makes this host a canary for the image: its fact shows since when each version has been healthy. A container
      restart within this duration resets that time. A staged rollout sets this attribute.
    DOC
  end

  newparam(:staged) do
    desc <<~DOC
      Set by a staged rollout that chose `ensure`. A digest then waits for the `window`, and `present` fails for a missing
      image instead of pulling the tag's current content.
    DOC
  end

  newparam(:promoted) do
    desc 'Set by a staged rollout: the newer tag that `track` moves the workloads to, as `name:tag@digest`.'
  end

  newparam(:discovered) do
    desc <<~DOC
      Set by `follow_docker_run` for an image that `images` does not list. The image is then updated only if it came
      from its registry, and is not pulled if it is missing, so that a third party's image never replaces a local build.
    DOC
  end

  newparam(:local_tags) do
    desc 'Other local names to keep on the same content: one reference or an array of them.'
  end

  newparam(:username) do
    desc "The user at the registry. By default Docker's own credentials are used."
  end

  newparam(:password) do
    desc 'The password or token of `username`. It may be `Sensitive` or `Deferred`, and appears in no log or report.'

    sensitive true
  end

  newparam(:on_error) do
    desc <<~DOC
      How to treat a registry failure if the image is on the host. `warn`, the default, logs a warning and
      lets dependants run. `fail` fails the resource. A missing image always fails.
    DOC
  end

  # The type given here only has to exist: the blocks return resources of any type, defined ones included.
  autorequire(:component) { related.earlier }
  autobefore(:component) do
    PuppetX::DockerDigest::CatalogRun.of(catalog).watch(catalog.relationship_graph)
    related.later
  end

  def self.parameters_to_include
    [:platform]
  end

  def related
    @related ||= PuppetX::DockerDigest::RelatedResources.new(self)
  end

  def pre_run_check
    PuppetX::DockerDigest::Conflicts.new(self).warnings.each { |message| warning(message) }
    PuppetX::DockerDigest::OtherPulls.remove(self) if PuppetX::DockerDigest::OtherPulls.controlled_by?(self)
  end

  # For `puppet resource`, which prints the state of the host and does not ask the registry.
  def to_resource
    Puppet::Resource.new(self.class, title, parameters: provider.local_state)
  end

  private

  # Avoids Puppet's warning that it cannot redact a Sensitive parameter. These two are never printed.
  def set_sensitive_parameters(names) # rubocop:disable Naming/AccessorMethodName
    super(names - %i[username password])
  end
end
