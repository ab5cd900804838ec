# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'The launcher', pairs: [Acceptance::OLDEST] do
  # Runs `check`, and returns where each class came from.
  def check
    log = host.path('classes.log')
    result = host.run('env', "JAVA_HOME=#{host.path('jdk')}", "_JAVA_OPTIONS=-Xlog:class+load:file=#{log}::filecount=0",
                      host.path('agent/docker-digest'), 'check', registry['app'], '--json')
    @statuses << JSON.parse(result.stdout).dig('images', 0, 'status')
    File.read(log).scan(/ (\S+) source: (.*)/).to_h
  end

  def caches
    Dir["/var/cache/docker-digest/#{host.path('agent').tr('/', '-')}/*"]
  end

  # As a package manager does it: a new file takes the place of the old.
  def install_java
    java = host.run('sh', '-c', 'command -v "${JAVA_HOME:+$JAVA_HOME/bin/}java"').stdout.strip
    host.write('jdk/bin/java.new', "#!/bin/sh\nexec #{java.shellescape} \"$@\"\n", perm: 0o755)
    File.rename(host.path('jdk/bin/java.new'), host.path('jdk/bin/java'))
  end

  before(:context) do
    @statuses = []
    push_and_pull('app', '1')
    FileUtils.mkdir(host.path('agent'))
    FileUtils.cp(%w[files/docker-digest agent/target/docker-digest.jar].map { |file| "#{Lab::CHECKOUT}/#{file}" },
                 host.path('agent'))
    install_java
    @cold, = Array.new(2) { check }
    Timeout.timeout(120) { sleep 0.1 until File.exist?("#{caches.first}/check.learned") }
    @warm = check
    @caches_before = caches
    File.write("#{caches.first}/classes.jsa", 'from another Java')
    check
    install_java
    check
  end

  it 'makes a class-data archive by itself, and starts from it' do
    main = 'io.github.dockerdigest.cli.Main'
    expect([@cold[main], @warm[main]]).to match([end_with('docker-digest.jar'), 'shared objects file'])
  end

  it 'prints only results, with no archive, a good one, a bad one and a new Java' do
    expect(@statuses).to eq(['current'] * 5)
  end

  it 'starts afresh after Java is upgraded, and leaves no old archive' do
    expect(caches.size).to eq(1)
    expect(caches).not_to eq(@caches_before)
    expect(Dir.children(caches.first)).to eq(['check.list'])
  end

  it 'gives a copy the optimising compiler, also where an option comes first' do
    result = host.run('env', '_JAVA_OPTIONS=-XX:+PrintCommandLineFlags', 'docker-digest', '--json', 'copy',
                      registry['app'], registry['app:copied'])

    expect(JSON.parse(result.stdout).dig('images', 0, 'status')).to eq('current')
    expect(result.stderr).to include('SHA2::implCompress', '-XX:-C1ProfileCalls')
    expect(result.stderr).not_to match(/TieredStopAtLevel|error|warning/i)
  end

  it 'loads nothing that the command does not use' do
    expect(@cold.keys).not_to include(start_with('sun.security.ssl.', 'org.yaml.', 'com.sun.net.httpserver.'))
    expect(@cold.keys.grep(/dockerdigest\.(copy|doctor|fleet|pin)\.(?!CopyProgress)/)).to be_empty
  end
end
