# frozen_string_literal: true

require_relative 'acceptance'

# For scenarios on a host with systemd, whose `docker::run` instances are in Hiera and are followed.
module DockerRun
  SITE = 'include docker, docker::run_instance, docker_image_digest'
  COMMON = {
    'docker::manage_package' => false,
    'docker::manage_service' => false,
    'docker::use_upstream_package_source' => false,
    'docker::service_overrides_template' => false,
    'docker::prerequired_packages' => [],
    'docker::run_instance::instance' => {},
    'docker_image_digest::follow_docker_run' => true,
    'docker_image_digest::settings' => { 'settle' => '1s' }
  }.freeze

  # A Puppet run, the containers that started during it, and the units that did.
  Step = Struct.new(:run, :starts, :units) do
    # The real docker::run announces its check of a `restart` instance in every run.
    def changes
      run.resources(:changed).grep_v(/\ANotify\[.*_docker_params_changed\]/)
    end

    def quiet?
      [changes, run.resources(:failed), starts, units].all?(&:empty?)
    end
  end

  def host_class
    Lab::SystemdHost
  end

  def hiera(data)
    host.write('puppet/hiera.yaml', "{version: 5, hierarchy: [{name: node, datadir: ., path: node.yaml}]}\n")
    host.write('puppet/node.yaml', JSON.generate(COMMON.merge(data.transform_keys(&:to_s))))
  end

  # The parameters of each instance, with the image's full name.
  def instances(**parameters)
    parameters.to_h { |title, given| [title, given.merge(image: registry[given.fetch(:image, title)])] }
  end

  # A unit counts as started before its container is, so this also waits for the containers that must come up.
  def step(*options, awaiting: [], site: '')
    before = host.invocations('*.service')
    run = nil
    starts = engine.starts_during do
      run = host.apply("#{SITE}\n#{site}", *options)
      Lab.await("#{awaiting} after #{run.inspect}") { (awaiting - engine.running).empty? }
    end
    Step.new(run, starts, (host.invocations('*.service').to_a - before.to_a).map(&:first).sort)
  end
end
