# frozen_string_literal: true

require_relative 'host'
require_relative 'machine'

module Lab
  # A Host that is a Machine of its own, with real systemd and with everything at its default path.
  # The engine runs outside the machine, and a stand-in for docker.service creates a link to its socket.
  class SystemdHost < Host
    attr_reader :machine

    # With `agent: false` it has neither the agent nor Java.
    def initialize(puppet_version, docker_host, dir, agent: true)
      super(puppet_version, docker_host, dir)
      @java = agent ? File.dirname(File.realpath(Command.output({}, 'sh', '-c', 'command -v java'))) : nil
      remove_agent unless agent
      @machine = Machine.new("#{dir}-machine", shares)
      prepare_files
      machine.boot
    end

    def run(*command)
      machine.run(environment, *command)
    end

    def write_unit(name, text)
      File.write(machine.file("/etc/systemd/system/#{name}.service"), text)
    end

    def systemctl(*arguments)
      result = run('systemctl', *arguments)
      raise Error, "systemctl #{arguments.join(' ')} failed: #{result.output}" unless result.status.zero?

      result.stdout.strip
    end

    # For each active unit that matches a pattern, an id that is new at each start.
    def invocations(*patterns)
      units = systemctl('show', '--property=Id,ActiveState,InvocationID', *patterns).split("\n\n")
      units.map { |unit| unit.scan(/^(\w+)=(.*)$/).to_h }
           .select { |unit| unit['ActiveState'] == 'active' }
           .to_h { |unit| [unit['Id'].delete_suffix('.service'), unit['InvocationID']] }
    end

    def stop
      machine.destroy
    end

    private

    def socket
      @docker_host.delete_prefix('unix://')
    end

    # Debian's Java keeps its settings and its certificates in /etc.
    def shares
      java = @java ? [File.dirname(@java), *Dir['/etc/java-*-openjdk', '/etc/ssl/certs/java']] : []
      readable = [CHECKOUT, CACHE, *REAL_MODULES, File.dirname(socket), *java]
      readable.to_h { |dir| [dir, :ro] }.merge([@dir, *caches].to_h { |dir| [dir, :rw] })
    end

    # The lab's compiled Ruby.
    def caches
      FileUtils.mkdir_p(['/run/lab/compiled'])
    end

    def prepare_files
      File.symlink("#{CACHE}/client/usr/bin/docker", machine.file('/usr/bin/docker'))
      FileUtils.cp_r(Dir['/etc/{facter,puppetlabs}'], machine.file('/etc'))
      File.write(machine.file('/etc/group'), "docker:x:900:\n", mode: 'a')
      write_unit('docker', <<~UNIT)
        [Service]
        Type=oneshot
        RemainAfterExit=yes
        ExecStart=ln --symbolic --force #{socket} /run/docker.sock
      UNIT
      File.symlink('../docker.service', machine.file('/etc/systemd/system/multi-user.target.wants/docker.service'))
    end

    def environment
      directories = [path('bin'), *@java, '/usr/local/bin:/usr/sbin:/usr/bin']
      { 'PATH' => directories.join(':'), 'LANG' => 'C.UTF-8', 'LAB_CACHE' => CACHE }
    end
  end
end
