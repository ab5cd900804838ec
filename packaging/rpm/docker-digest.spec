%global _binary_payload w9.zstdio
%global _build_id_links none
%global _buildhost localhost
%global _rpmfilename %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm
%global clamp_mtime_to_source_date_epoch 1
%global use_source_date_epoch_as_buildtime 1
# The files are final: nothing may strip or repack them.
%global __os_install_post %{nil}
# The runtime's libraries are private. Only the system libraries that they link to are dependencies.
%global __provides_exclude_from .*
%global __requires_exclude ^lib(java|jli|jvm|net|nio)[.]so

Name: docker-digest
Version: %{agent_version}
Release: %{revision}
Summary: %(head -n 1 "%{text}")
License: Apache-2.0 AND MIT AND MPL-2.0 AND GPL-2.0-only WITH Classpath-exception-2.0
Requires: ca-certificates

%description
%(tail -n +2 "%{text}")

%install
cp -a "%{staged}/." "%{buildroot}"

%post
/usr/lib/docker-digest/docker-digest --create-archive || :
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload || :
fi

%preun
[ "$1" -ne 0 ] || rm -f /usr/lib/docker-digest/classes-*.jsa
if [ "$1" -eq 0 ] && [ -d /run/systemd/system ]; then
  systemctl disable --now docker-digest.service || :
fi

%postun
if [ "$1" -eq 0 ]; then
  # Earlier versions kept their class-data archive here.
  rm -rf /var/cache/docker-digest
fi
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload || :
  [ "$1" -eq 0 ] || systemctl try-restart docker-digest.service || :
fi

%files
/usr/bin/docker-digest
/usr/lib/docker-digest
/usr/lib/systemd/system/docker-digest.service
/usr/libexec/docker
/usr/share/bash-completion/completions/docker-digest
%dir /usr/share/doc/docker-digest
%license /usr/share/doc/docker-digest/*
%doc /usr/share/man/man1/*
/usr/share/zsh/site-functions/_docker-digest
