apiVersion: v2
name: driftlands
description: Driftlands worlds, one server each, on volumes or on PostgreSQL
version: 0.3.0
kubeVersion: ">=1.25.0-0"
