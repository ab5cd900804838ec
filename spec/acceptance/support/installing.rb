# frozen_string_literal: true

require_relative 'acceptance'

# For scenarios in which the class installs the agent on a bare host, where the container `web` runs version 1 of `app`.
module Installing
  NAME, VERSION = JSON.parse(File.read("#{Lab::CHECKOUT}/metadata.json")).values_at('name', 'version')
  UNIT = 'docker-digest.service'
  SETTINGS = { 'settle' => '1s', 'tag-resolution-interval' => '2s' }.freeze
  PATHS = '/{usr/{bin,lib,lib/systemd/system},etc/systemd/system/*.wants,var/cache}/docker-digest{,.*}'

  # A Puppet run, and the host's state after it. `service` is new at each start, and nil if it is not running.
  Step = Struct.new(:run, :service, :web, :package, :paths, :settings) do
    def status
      run.status
    end
  end

  def host_class
    Lab::BareHost
  end

  def artefact(pattern)
    Dir["#{Lab::CHECKOUT}/dist/#{pattern}"].first || raise("dist/ has no #{pattern}. Run `scripts/package deb module`.")
  end

  def deb
    artefact("docker-digest_#{VERSION}-1_*.deb")
  end

  def run_outdated_container
    release('app', '1')
    run_container('web', registry['app'])
    release('app', '2')
    host.write('puppet/hiera.yaml', "{version: 5, hierarchy: [{name: node, datadir: ., path: node.yaml}]}\n")
  end

  def step(*options, settings: {}, **parameters)
    images = { registry['app'] => { containers: 'web', between_runs: true } }
    data = parameters.merge(images: images, settings: SETTINGS.merge(settings))
    host.write('puppet/node.yaml', JSON.generate(data.transform_keys { |name| "docker_image_digest::#{name}" }))
    run = host.apply('include docker_image_digest', '--show_diff', *options)
    Step.new(run, service, engine.version_running_in('web'), package, installed_paths, settings_file)
  end

  # Reboots, pushes a new version and waits for the service to deploy it. Returns the history's `by` fields.
  def release_after_reboot
    host.machine.reboot
    release('app', '3')
    Lab.await('the service to deploy version 3') { journal.match?(/updated.*2 → 3/) }
    deployers
  rescue Lab::Error => e
    raise e, "#{e.message}\n#{journal}"
  end

  def deployers
    JSON.parse(host.run('docker-digest', 'history', '--json').stdout)['events'].map { |event| event['by'] }
  end

  def journal
    host.run('journalctl', '--no-pager', '--output=cat', '--unit', UNIT).stdout
  end

  def java?
    host.run('sh', '-c', 'command -v java').status.zero?
  end

  def on_disk(path)
    host.machine.file(path)
  end

  # The program behind the service's process, once the service answers.
  def runtime
    Lab.await('the service to answer') { host.run('docker-digest', 'status').status.zero? }
    pid = host.systemctl('show', '--value', '--property=MainPID', UNIT)
    host.run('ps', '-o', 'args=', '-p', pid).stdout.split.first
  end

  private

  def service
    host.invocations(UNIT).values.first
  end

  def package
    File.read(on_disk('/var/lib/dpkg/status'))[/^Package: docker-digest\nStatus: install ok.*?^Version: (\S+)/m, 1]
  end

  def installed_paths
    Dir[on_disk(PATHS)].map { |path| path.delete_prefix(on_disk('/').chomp('/')) }.sort
  end

  def settings_file
    file = on_disk(Lab::Host::SETTINGS)
    YAML.safe_load(File.read(file)) if File.exist?(file)
  end
end
