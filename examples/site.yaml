# For --map: how site.csv holds the inputs of heart-reviewed.yaml and the tutorial's final list.
chest_pain:
  column: cp
  codes: {1: typical angina, 2: atypical angina, 3: non-anginal, 4: asymptomatic}
st_depression: {column: st_mv, multiply_by: 10, unit: mV}
vessels: {column: ca, missing_codes: [-9]}
thallium_scan: {column: thal, codes: {3: normal, 6: fixed defect, 7: reversible defect}}
disease: {column: cad, codes: {0: absent, 1: present}}
