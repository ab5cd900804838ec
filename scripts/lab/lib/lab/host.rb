# frozen_string_literal: true

require 'fileutils'
require 'shellwords'
require_relative 'command'
require_relative 'daemon'
require_relative 'puppet_run'

module Lab
  # A node with Puppet, the checkout's module and the checkout's agent. A new host starts with no state.
  class Host
    AGENT = File.join(CHECKOUT, 'bin/docker-digest')
    # The lab has an /etc of its own.
    SETTINGS = '/etc/docker-digest/config.yaml'
    STAND_INS = File.join(CHECKOUT, 'spec/fixtures/modules')
    # The directory of the real puppetlabs-docker and stdlib, to try them in place of the stand-in.
    REAL_MODULES = ENV.fetch('REAL_MODULES', nil)&.then { |dir| File.expand_path(dir) }

    attr_reader :puppet_version

    def initialize(puppet_version, docker_host, dir, real_modules: REAL_MODULES)
      @puppet_version = puppet_version
      @docker_host = docker_host
      @dir = dir
      FileUtils.mkdir_p(%w[bin docker modules].map { |name| path(name) })
      File.symlink(CHECKOUT, path('modules/docker_image_digest'))
      FileUtils.rm_f(SETTINGS)
      write('puppet/puppet.conf', puppet_conf(real_modules))
      disable_agent_management
      install_agent
    end

    def path(name)
      File.join(@dir, name)
    end

    def write(name, content, **options)
      FileUtils.mkdir_p(File.dirname(path(name)))
      File.write(path(name), content, **options)
    end

    def apply(manifest, *options)
      write('site.pp', manifest)
      FileUtils.rm_f(path('report.yaml'))
      result = puppet('apply', path('site.pp'), '--detailed-exitcodes', *options)
      PuppetRun.new(result, path('report.yaml'))
    end

    # Starts `puppet apply` in the background, and returns once the block is true.
    def start_apply(manifest, log, &ready)
      write('site.pp', manifest)
      arguments = [puppet_version.to_s, 'apply', path('site.pp'), '--confdir', path('puppet')]
      Daemon.new('puppet', *arguments, log: log, env: environment, &ready)
    end

    def puppet(*arguments)
      run(File.join(SCRIPTS, 'puppet'), puppet_version.to_s, *arguments, '--confdir', path('puppet'))
    end

    def run(*command)
      Command.run(environment, *command)
    end

    # Puts a `docker-digest` on PATH that records each start, and then runs the given shell code.
    def install_agent(code = "exec #{AGENT.shellescape} \"$@\"")
      write('bin/docker-digest', "#!/bin/sh\necho \"$*\" >>#{path('starts').shellescape}\n#{code}\n", perm: 0o755)
    end

    # Starts the resident agent, and returns once it has checked every image.
    def serve(*options)
      log = path('serve.log')
      write('serve.log', '')
      Daemon.new(path('bin/docker-digest'), 'serve', *options, log: log, env: environment) do
        File.read(log).include?('follows')
      end
    end

    def remove_agent
      File.delete(path('bin/docker-digest'))
    end

    # The arguments of each start of the agent while the block runs.
    def agent_starts_during
      write('starts', '')
      yield
      File.readlines(path('starts'), chomp: true)
    end

    private

    # In the environment's Hiera layer, so that a scenario's own data still overrides it.
    def disable_agent_management
      production = 'puppet/codedir/environments/production'
      write("#{production}/hiera.yaml", "version: 5\n")
      write("#{production}/data/common.yaml", "docker_image_digest::manage_agent: false\n")
    end

    def environment
      {
        'PATH' => [path('bin'), ENV.fetch('PATH')].join(':'),
        'LANG' => 'C.UTF-8',
        'DOCKER_HOST' => @docker_host,
        'DOCKER_CONFIG' => path('docker'),
        'DOCKER_DIGEST_STATE_DIR' => path('state'),
        'DOCKER_DIGEST_SOCKET' => path('agent.sock')
      }
    end

    def puppet_conf(real_modules)
      folders = %w[codedir logdir publicdir rundir ssldir vardir vendormoduledir]
      <<~CONF
        [main]
        certname = lab
        color = false
        manage_internal_file_permissions = false
        exclude_unchanged_resources = false
        basemodulepath = #{[path('modules'), *real_modules, STAND_INS].join(':')}
        lastrunreport = #{path('report.yaml')}
        #{folders.map { |folder| "#{folder} = #{path("puppet/#{folder}")}" }.join("\n")}
      CONF
    end
  end
end
