FROM python:3.13-slim

ENV PYTHONUNBUFFERED=1 \
    PIP_NO_CACHE_DIR=1 \
    PIP_DISABLE_PIP_VERSION_CHECK=1 \
    PIP_ROOT_USER_ACTION=ignore \
    COBALTSHOP_DATA_DIR=/data

# First and alone, so that a change to the code does not install them all again.
COPY requirements.txt /source/
RUN pip install --requirement /source/requirements.txt

COPY . /source
RUN pip install --constraint /source/requirements.txt /source \
    && useradd --uid 10001 --create-home shop \
    && install --directory --owner shop --group shop --mode 700 /data

USER shop
WORKDIR /data
EXPOSE 8000
CMD ["gunicorn", "-c", "python:cobaltshop.gunicorn_conf", "--bind", "0.0.0.0:8000"]
