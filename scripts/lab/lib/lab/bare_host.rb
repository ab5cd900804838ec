# frozen_string_literal: true

require_relative 'systemd_host'

module Lab
  # A SystemdHost with nothing but Puppet and Docker: no agent, no Java, no module, and of the checkout only the
  # script that starts Puppet. Its apt has the lab's folder with Java as its only source.
  class BareHost < SystemdHost
    def initialize(puppet_version, docker_host, dir)
      super(puppet_version, docker_host, dir, agent: false)
      File.delete(path('modules/docker_image_digest'))
      File.write(machine.file('/etc/apt/sources.list'), "deb [trusted=yes] file:#{CACHE}/java ./\n")
      update = run('apt-get', 'update')
      raise Error, "apt-get update failed: #{update.output}" unless update.status.zero?
    end

    private

    def disable_agent_management; end

    def shares
      super.transform_keys { |dir| dir == CHECKOUT ? SCRIPTS : dir }
    end
  end
end
