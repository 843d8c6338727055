# The sandbox image. fixseal builds it on first use, with `runtime/` (pytest and the task set's
# requirements) and `guest/` prepared on the host, so no step needs a network.
ARG BASE=python:3.11-slim
FROM ${BASE}
ARG PYTHON=3.11
USER root

# Official images ship the standard library without bytecode, and a box cannot write any.
RUN python3 -c "import sys; found = '%d.%d' % sys.version_info[:2]; \
sys.exit(found != '${PYTHON}' and 'its python3 is ' + found + ', and ${PYTHON} is needed')" \
 && (python3 -m compileall -qq -x 'site-packages|/test/' \
     "$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')" || true)

COPY runtime /runtime
RUN rm /runtime/bin/python && python3 -m venv --without-pip /runtime && mkdir -p /repo
COPY guest /guest

# A box has no network for Docker to set up, and so gets an empty /etc/hosts. This copy is mounted over /etc.
RUN cp -a /etc /guest/whole-etc && cp /guest/etc/hosts /guest/whole-etc/ && rm -f /guest/whole-etc/resolv.conf
