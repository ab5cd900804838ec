# frozen_string_literal: true

Puppet::Type.newtype(:docker_digest_package_guard) do
  @doc = <<~DOC
    @summary Lets a run continue with the installed agent if the agent's package cannot be downloaded.

    If a download or a package fails, Puppet skips everything that depends on it, which includes every image. This
    resource goes between the two. It looks at the host during the run, because a fact may be absent or out of date.

    @api private
  DOC

  newparam(:package, namevar: true) do
    desc 'The title of the `package` resource.'
  end

  newparam(:download) do
    desc 'The path of the `file` resource that downloads the package.'
  end

  newparam(:command) do
    desc "The path of the agent's command."
  end

  # If docker-digest is not installed yet, a failed download must skip the package. If it is, only manifest order puts
  # the download first, so its failure skips nothing.
  autorequire(:file) { agent_installed? ? [] : [self[:download]] }
  autobefore(:package) { [self[:package]] }

  # Puppet skips a virtual resource, and still applies the resources that depend on it.
  def eval_generate
    catalog.resource(:package, self[:package]).virtual = true if agent_installed? && !File.exist?(self[:download])
    []
  end

  private

  def agent_installed?
    File.executable?(self[:command])
  end
end
