# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'The launcher', pairs: [Acceptance::OLDEST] do
  def launch(*arguments)
    host.run('env', "JAVA_HOME=#{host.path('jdk')}", host.path('agent/docker-digest'), *arguments)
  end

  # Runs `check`, and returns the source of each class that it loaded.
  def check(*launcher)
    log = host.path('classes.log')
    result = host.run('env', "_JAVA_OPTIONS=-Xlog:class+load:file=#{log}::filecount=0", *launcher,
                      'check', registry['app'], '--json')
    @statuses << JSON.parse(result.stdout).dig('images', 0, 'status')
    File.read(log).scan(/ (\S+) source: (.*)/).to_h
  end

  def archives
    Dir[host.path('agent/classes-*')]
  end

  # This Java runs the agent, but cannot create an archive.
  def install_java(version)
    java = host.run('sh', '-c', 'command -v "${JAVA_HOME:+$JAVA_HOME/bin/}java"').stdout.strip
    host.write('jdk/bin/java', <<~SH, perm: 0o755)
      #!/bin/sh
      # #{version}
      case "$*" in *TrainingRun*) echo 'not supported'; exit 1 ;; esac
      exec #{java.shellescape} "$@"
    SH
  end

  before(:context) do
    @statuses = []
    push_and_pull('app', '1')
    @warm = check('docker-digest')

    FileUtils.mkdir(host.path('agent'))
    FileUtils.cp(%w[files/docker-digest agent/target/docker-digest.jar].map { |file| "#{Lab::CHECKOUT}/#{file}" },
                 host.path('agent'))
    install_java('17')
    @needed = [launch('--needs-archive').status]
    @failed = launch('--create-archive')
    @needed << launch('--needs-archive').status
    @old_archives = archives
    File.write(archives.first, 'damaged')
    @cold = check("JAVA_HOME=#{host.path('jdk')}", host.path('agent/docker-digest'))

    install_java('17.0.1')
    @needed << launch('--needs-archive').status
    launch('--create-archive')
  end

  it 'starts from the class-data archive, which has nine in ten of the classes that a check loads' do
    main = 'io.github.dockerdigest.cli.Main'
    expect([@cold[main], @warm[main]]).to match([end_with('docker-digest.jar'), 'shared objects file'])
    expect(@warm.values.count('shared objects file')).to be > @warm.size * 0.9
  end

  it 'prints only results, with a good archive and a damaged one' do
    expect(@statuses).to eq(%w[current current])
  end

  it 'only warns if Java cannot create an archive' do
    expect(@failed).to have_attributes(status: 0, stderr: /could not create.*not supported/)
  end

  it 'needs an archive once for each Java, and removes the old one' do
    expect(@needed).to eq([0, 1, 0])
    expect(archives.size).to eq(1)
    expect(archives).not_to eq(@old_archives)
  end

  it 'gives a copy the optimising compiler, also if an option comes first' do
    result = host.run('env', '_JAVA_OPTIONS=-XX:+PrintCommandLineFlags', 'docker-digest', '--json', 'copy',
                      registry['app'], registry['app:copied'])

    expect(JSON.parse(result.stdout).dig('images', 0, 'status')).to eq('current')
    expect(result.stderr).to include('SHA2::implCompress', '-XX:-C1ProfileCalls')
    expect(result.stderr).not_to match(/TieredStopAtLevel|error|warning/i)
  end

  it 'gives a large copy for Puppet the optimising compiler too, in a child process that has the logins' do
    target = Lab::Registry.new(host.path('../target'), login: %w[writer secret])
    config = Lab::Blob.json(Lab::Image::CONFIG, { os: 'linux', architecture: Lab::Index::NATIVE })
    manifest = Lab::Image.manifest(config, [Lab::Blob.new(Lab::Layer::TYPE, 'x' * 50_000_000)])
    registry.publish('large', manifest)
    copy = { source: registry['large'], target: target['large'], target_username: 'writer', target_password: 'secret' }
    host.write('request', "#{JSON.generate(op: 'apply_copy', copy: copy)}\n")

    result = host.run('sh', '-c', '_JAVA_OPTIONS=-XX:+PrintCommandLineFlags docker-digest api --debug <"$0"',
                      host.path('request'))

    expect(JSON.parse(result.stdout)).to include('local_digest' => manifest.digest, 'message' => /50.0 MB/)
    expect(result.stderr).to match(/copy process: .*SHA2::implCompress/)
    expect(result.output).not_to include('secret')
  ensure
    target&.stop
  end

  it 'loads nothing that the command does not use' do
    expect(@cold.keys).not_to include(start_with('sun.security.ssl.', 'org.yaml.', 'com.sun.net.httpserver.'))
    expect(@cold.keys.grep(/dockerdigest\.(copy|doctor|fleet|pin)\.(?!CopyProgress)/)).to be_empty
  end
end
