# frozen_string_literal: true

require_relative '../../puppet_x/docker_digest/related_to_copy'
require_relative '../../puppet_x/docker_digest/agent_property'
require_relative '../../puppet_x/docker_digest/reference'

Puppet::Type.newtype(:docker_image_copy) do
  @doc = <<~DOC
    @summary Keeps a tag in one registry on the digest of a tag in another. Needs no Docker engine.

    The image is copied byte for byte, with all its platforms, attestations and signatures, and the tag is set last.
    A signature that is added later is copied too, and refreshes no subscriber.

    **Autorequires:** the agent's package, command and settings file, every `docker::registry`, and the copy whose
    target is this resource's source. The resource comes before the `docker_image_digest` and each `docker::run` of its target.

    @example Follow a tag
      docker_image_copy { 'registry2.example.org/ns/foo:success':
        source => 'registry1.example.org/ns/foo:latest',
      }

    @example One platform, with a login for the target
      docker_image_copy { 'edge.example.org/nginx:1.27':
        source          => 'nginx:1.27',
        platform        => 'linux/arm64',
        target_username => 'mirror',
        target_password => Deferred('vault_lookup::lookup', ['secret/edge']),
      }
  DOC

  # Not idempotent, or Puppet would report a new release upstream as drift that it corrected.
  newproperty(:ensure, idempotent: false) do
    desc "`latest`, the only value, keeps the target on the source's digest. Nothing is ever deleted from a registry."

    include PuppetX::DockerDigest::AgentProperty

    newvalues :latest
    defaultto :latest

    # Copying a signature that was added later is a change, but must restart nothing. Puppet sends no refresh for an
    # event named :NONE.
    def event(*)
      @event = super
      @event.name = :NONE if provider&.target_current?
      @event
    end

    # The source tag may have moved since `retrieve`. If this moves the target after all, subscribers are refreshed.
    def sync
      before = provider.target_digest
      super
      @event.name = event_name unless provider.target_digest == before
    end
  end

  newparam(:target, namevar: true) do
    desc 'The tag to set. Spellings of one reference name the same resource.'

    munge { |value| PuppetX::DockerDigest::Reference.canonical(value) }
  end

  newparam(:source) do
    desc 'The tag to follow, or a reference with a digest. Required.'
  end

  newparam(:platform) do
    desc 'The one platform to copy, such as `linux/arm64`. By default all of them, so that the digest is the same.'
  end

  newparam(:source_username) do
    desc "The user at the source's registry. By default Docker's own credentials are used."
  end

  newparam(:source_password) do
    desc 'The password of `source_username`. It may be `Sensitive` or `Deferred`, and appears in no log or report.'

    sensitive true
  end

  newparam(:target_username) do
    desc "The user at the target's registry. By default Docker's own credentials are used."
  end

  newparam(:target_password) do
    desc 'The password of `target_username`. It may be `Sensitive` or `Deferred`, and appears in no log or report.'

    sensitive true
  end

  newparam(:on_error) do
    desc <<~DOC
      How to treat a failure to resolve the source's tag if the target has an image. `warn`, the default, logs a
      warning and lets dependants run. `fail` fails the resource. Any other error always fails the resource.
    DOC
  end

  # The type given here only has to exist: the blocks return resources of any type, defined ones included.
  autorequire(:component) { PuppetX::DockerDigest::RelatedToCopy.new(self).earlier }
  autobefore(:component) { PuppetX::DockerDigest::RelatedToCopy.new(self).later }

  private

  # Avoids Puppet's warning that it cannot redact a Sensitive parameter. These four are never printed.
  def set_sensitive_parameters(names) # rubocop:disable Naming/AccessorMethodName
    super(names - %i[source_username source_password target_username target_password])
  end
end
