# frozen_string_literal: true

require 'digest'
require_relative 'support/dist'

RSpec.describe 'The output of scripts/package' do
  def rpm(*query)
    Dist.run('rpm', "--dbpath=#{Dir.mktmpdir}", '--query', '--package', *query, Dist[:rpm]).lines(chomp: true)
  end

  def deb_field(name)
    Dist.run('dpkg-deb', '--field', Dist[:deb], name).chomp
  end

  # The mode, owner and path of each entry that is not a directory.
  let(:deb_files) do
    rows = Dist.run('dpkg-deb', '--contents', Dist[:deb]).lines.grep_v(/^d/).map(&:split)
    rows.map { |mode, owner, *rest| "#{mode} #{owner} #{rest[3].delete_prefix('.')}" }
  end

  it 'is a deb that needs only what a base system has' do
    expect(%w[Package Version].map { |name| deb_field(name) }).to eq(['docker-digest', "#{Dist::VERSION}-1"])
    expect(deb_field('Depends').gsub(/ \(.*?\)/, '')).to eq('ca-certificates, libc6, libgcc-s1, libstdc++6, zlib1g')
    expect(deb_files).to include(
      'lrwxrwxrwx root/root /usr/bin/docker-digest',
      'lrwxrwxrwx root/root /usr/libexec/docker/cli-plugins/docker-digest',
      '-rwxr-xr-x root/root /usr/lib/docker-digest/docker-digest',
      '-rw-r--r-- root/root /usr/lib/systemd/system/docker-digest.service'
    )
    expect(deb_files).to all(match(%r{\A(l\S+|-r.[x-]r-[x-]r-[x-]) root/root /usr/}))
    expect(Dist.run('env', "--chdir=#{Dist.unpacked}", 'find', '.', '-xtype', 'l', '-o', '-lname', '/*')).to eq('')
  end

  it 'is an rpm with the same files, which provides none of its private libraries' do
    rows = rpm('--list', '--verbose').grep_v(/^d/).map(&:split)
    files = rows.map { |mode, _links, user, group, *rest| "#{mode} #{user}/#{group} #{rest[4]}" }
    expect(files).to match_array(deb_files.map { |line| line.sub('vendor-completions', 'site-functions') })
    expect(rpm('--provides')).to all(match(/\Adocker-digest(\(.*\))? = #{Dist::VERSION}-1\z/o))
    libraries = rpm('--requires').filter_map { |name| name[/\Alib[^.]+/] }.uniq
    expect(libraries).to contain_exactly('libc', 'libgcc_s', 'libm', 'libstdc++', 'libz')
  end

  it 'requires the same glibc in both' do
    newest = rpm('--requires').filter_map { |name| name[/GLIBC_([\d.]+)/, 1] }.max_by { |text| Gem::Version.new(text) }
    expect(deb_field('Depends')).to include("libc6 (>= #{newest}")
  end

  it "has a runtime with every module that the agent's own classes name" do
    named = Dist.run('jdeps', '-J-XX:TieredStopAtLevel=1', '--ignore-missing-deps', '--print-module-deps',
                     "#{Lab::CHECKOUT}/agent/target/classes")
    linked = File.read(Dist.unpacked('usr/lib/docker-digest/runtime/release'))[/MODULES="(.*)"/, 1].split
    expect(linked).to include(*named.chomp.split(','))
  end

  it "is a module under 10 MB, with the packages' jar, launcher and unit" do
    expect(File.size(Dist[:module])).to be < 10_000_000
    dir = Dir.mktmpdir
    Dist.run('tar', '--extract', '--strip-components=1', '--file', Dist[:module], '--directory', dir)
    expect(File.stat("#{dir}/files/docker-digest").mode).to eq(0o100755)
    expect(File).to exist("#{dir}/THIRD-PARTY.txt")
    Dist.run('cmp', "#{dir}/files/docker-digest.jar", Dist[:jar])
    %w[docker-digest/docker-digest docker-digest/docker-digest.jar systemd/system/docker-digest.service].each do |path|
      Dist.run('cmp', "#{dir}/files/#{File.basename(path)}", Dist.unpacked("usr/lib/#{path}"))
    end
  end

  it 'has a checksum for each artefact' do
    verified = Dist.run('env', "--chdir=#{Dist::DIR}", 'LC_ALL=C', 'sha256sum', '--check', 'SHA256SUMS').lines
    expect(verified).to include(*Dist::NAMES.keys.map { |artefact| "#{File.basename(Dist[artefact])}: OK\n" })
  end

  it 'has a unit that systemd accepts, and rates as well confined' do
    unit = File.read(Dist.unpacked('usr/lib/systemd/system/docker-digest.service'))
    file = "#{Dir.mktmpdir}/docker-digest.service"
    File.write(file, unit.sub('=/usr/bin/', "=#{Dist.unpacked('usr/bin/')}"))
    expect(Dist.run('systemd-analyze', 'verify', file, env: { 'MANPATH' => Dist.unpacked('usr/share/man') })).to eq('')
    expect(Dist.run('systemd-analyze', 'security', '--offline=true', '--threshold=35', file)).to match(/exposure.* OK/)
  end

  describe 'the SBOM' do
    let(:components) { JSON.parse(File.read(Dist[:sbom])).fetch('components') }
    let(:libraries) { components.select { |component| component['type'] == 'library' } }

    def classes_in(jar)
      Dist.run('unzip', '-Z1', jar).lines(chomp: true).grep(/\.class\z/).grep_v(/module-info/)
    end

    # Maven keeps the library's own jar, which the hash identifies.
    def jar_of(library)
      group, name, version = library.values_at('group', 'name', 'version')
      jar = "#{Dir.home}/.m2/repository/#{group.tr('.', '/')}/#{name}/#{version}/#{name}-#{version}.jar"
      expect(library['hashes']).to include('alg' => 'SHA-256', 'content' => Digest::SHA256.file(jar).hexdigest)
      jar
    end

    it 'names the libraries whose classes are in the jar, and no others' do
      bundled = classes_in(Dist[:jar]).grep_v(%r{\Aio/github/dockerdigest/})
      listed = libraries.flat_map { |library| classes_in(jar_of(library)) }
      expect(bundled - listed).to be_empty
      expect(listed - bundled).to be_empty
    end

    it "names the packages' runtime" do
      version = Dist.run(Dist.unpacked('usr/lib/docker-digest/runtime/bin/java'), '--full-version').split.last
      expect(components - libraries).to match([include('name' => 'openjdk', 'version' => version)])
    end

    it 'lists no library whose licence is not included' do
      notice = Dist.run('unzip', '-p', Dist[:jar], 'META-INF/THIRD-PARTY.txt')
      expect(notice.split).to include(*libraries.map { |library| library['group'] })
      expect(Dist.run('unzip', '-p', Dist[:jar], 'META-INF/LICENSE*')).to include('Apache License', 'QOS.ch')
      expect(File.read(Dist.unpacked('usr/share/doc/docker-digest/copyright'))).to start_with(notice)
      expect(File.read(Dist.unpacked('usr/lib/docker-digest/runtime/legal/java.base/LICENSE'))).to include('CLASSPATH')
    end
  end
end
